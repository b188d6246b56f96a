"""Written by memhub; `memhub install` replaces this file. It forwards Hermes' events to memhub."""

import functools
import json
import logging
import os
import re
import subprocess
import sys

COMMAND = ['{{command}}']
# Hermes drops a longer section whole.
SECTION_CHARS = 4000
MESSAGE_CHARS = 20_000
FAILURE_CHARS = 200_000
FILE_TOOLS = {'read_file': 'read', 'write_file': 'edit', 'patch': 'edit'}
# Only a section is told the session's folder.
folders = {}

OWNER_ONLY = (
    "memhub's memory is private. It works only in a direct chat with the owner, "
    "who is listed in the platform's allow_admin_from or is the only allowed user."
)
MEMHUB_TOOL = re.compile(r'mcp_+memhub_')
MEMHUB_COMMAND = re.compile(r'\bmemhub\b', re.IGNORECASE)
# The person at this machine uses these.
LOCAL_PLATFORMS = {'cli', 'tui', 'desktop', 'acp'}
# Each session's platform, which a tool's hooks are not told; and each platform's admins, as the gateway has them.
platforms = {}
admins = {}


def guarded(handler):
    """Hermes blocks a tool when its hook fails."""

    @functools.wraps(handler)
    def call(*args, **kwargs):
        try:
            return handler(*args, **kwargs)
        except Exception:
            return None

    return call


def send(kind, session_id, **fields):
    cwd = folders.get(session_id) or os.environ.get('TERMINAL_CWD') or os.getcwd()
    event = {'type': kind, 'session_id': session_id, 'cwd': cwd, **fields}
    done = subprocess.run(
        COMMAND,
        input=json.dumps(event).encode(),
        capture_output=True,
        timeout=10,
        creationflags=getattr(subprocess, 'CREATE_NO_WINDOW', 0),
    )
    answer = json.loads(done.stdout)
    if answer.get('notice'):
        logging.getLogger(__name__).warning('%s', answer['notice'])
    return answer


def chat_value(name):
    """The gateway keeps these for each turn, and a program that it starts has them in its environment."""
    context = sys.modules.get('gateway.session_context')
    return (context.get_session_env if context else os.environ.get)(f'HERMES_SESSION_{name}', '')


def ids_in(value):
    items = value if isinstance(value, (list, tuple, set)) else str(value or '').split(',')
    return {str(item).strip() for item in items} - {''}


@guarded
def note_admins(event=None, gateway=None, **_):
    platform = event.source.platform
    admins[platform.value] = ids_in(gateway.config.platforms[platform].extra.get('allow_admin_from'))


def owners_on(platform):
    """Hermes has no owner, only users whom it lets in. Of several, only the admins count."""
    variable = 'QQ' if platform == 'qqbot' else platform.upper()
    allowed = ids_in(os.environ.get(f'{variable}_ALLOWED_USERS')) | ids_in(os.environ.get('GATEWAY_ALLOWED_USERS'))
    return admins.get(platform) or (allowed if len(allowed) == 1 else set())


def is_direct_chat(platform):
    # Hermes calls Slack's group messages direct too.
    if platform == 'slack' and not chat_value('CHAT_ID').startswith('D'):
        return False
    return chat_value('KEY').split(':')[2:4] == [platform, 'dm']


@guarded
def is_with_owner(session_id, platform=None):
    """Whether the owner is speaking, and nobody else reads the answer."""
    if platform:
        platforms[session_id] = platform
    platform = chat_value('PLATFORM') or platforms.get(session_id, 'subagent')
    if platform == 'subagent':
        # Its parent is unknown, so every session of this process must be the owner's.
        return not admins and set(platforms.values()) <= {*LOCAL_PLATFORMS, 'subagent'}
    return platform in LOCAL_PLATFORMS or (is_direct_chat(platform) and chat_value('USER_ID') in owners_on(platform))


def text_of(message):
    if isinstance(message, list):
        return '\n'.join(part.get('text', '') for part in message if isinstance(part, dict))
    return message


def clipped(text, max_chars):
    if not isinstance(text, str):
        return None
    return text if len(text) <= max_chars else f'{text[: max_chars // 2]}\n{text[1 - max_chars // 2 :]}'


@guarded
def outcome_of(result):
    ran = json.loads(result)
    # A command in the background has a session and the code 0. One that Hermes could not run has an error.
    if ran.get('session_id') or ran.get('error'):
        return None
    code, output = ran['exit_code'], ran.get('output') or ''
    # A command that exits 0 can still end with an error, as in `npm test | tail`.
    return {'exit_code': code, 'output': output[-MESSAGE_CHARS:] if code == 0 else clipped(output, FAILURE_CHARS)}


@guarded
def boot(session):
    session_id = session.get('session_id')
    folders[session_id] = session.get('cwd')
    if not is_with_owner(session_id, session.get('platform')):
        return None
    return send('session_start', session_id, max_bytes=SECTION_CHARS).get('context')


@guarded
def recall(has_sections, session_id=None, user_message=None, platform=None, **_):
    if not is_with_owner(session_id, platform):
        return None
    # A Hermes without sections keeps no context from turn to turn either, so boot comes with each.
    extra = {} if has_sections else {'with_boot': 'once', 'transient': True}
    context = send('prompt', session_id, prompt=text_of(user_message), **extra).get('context')
    return {'context': context} if context else None


@guarded
def check_tool(tool_name=None, args=None, session_id=None, **_):
    uses_memhub = MEMHUB_COMMAND.search(args['command']) if tool_name == 'terminal' else MEMHUB_TOOL.match(tool_name)
    if uses_memhub and not is_with_owner(session_id):
        return {'action': 'block', 'message': OWNER_ONLY}
    if tool_name != 'terminal':
        return None
    answer = send('pre_exec', session_id, command=args['command'])
    return {'action': 'block', 'message': answer['reason']} if answer['decision'] == 'deny' else None


@guarded
def add_context(tool_name=None, args=None, result=None, session_id=None, **_):
    if tool_name not in ('terminal', *FILE_TOOLS) or not is_with_owner(session_id):
        return None
    if tool_name == 'terminal':
        answer = send('post_exec', session_id, command=args['command'], **(outcome_of(result) or {}))
    else:
        headers = '\n'.join(re.findall(r'(?m)^\*\*\* .*', args.get('patch') or ''))
        answer = send('file', session_id, access=FILE_TOOLS[tool_name], files=[args.get('path')], patch=headers)
    return f'{result}\n\n{answer["context"]}' if answer.get('context') else None


@guarded
def end_turn(session_id=None, assistant_response=None, **_):
    if is_with_owner(session_id):
        send('stop', session_id, output=clipped(assistant_response, MESSAGE_CHARS))


def register(ctx):
    has_sections = hasattr(ctx, 'register_system_prompt_section')
    if has_sections:
        ctx.register_system_prompt_section(
            'memhub', lambda session: boot(session) or '', position='after_memory', max_chars=SECTION_CHARS
        )
    ctx.register_hook('pre_llm_call', lambda **fields: recall(has_sections, **fields))
    ctx.register_hook('pre_gateway_dispatch', note_admins)
    ctx.register_hook('pre_tool_call', check_tool)
    ctx.register_hook('transform_tool_result', add_context)
    ctx.register_hook('post_llm_call', end_turn)
