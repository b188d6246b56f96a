"""Written by memhub; `memhub install` replaces this file. It forwards Hermes' events to memhub."""

import functools
import json
import logging
import os
import subprocess

COMMAND = ['{{command}}']
# Hermes drops a longer section whole.
SECTION_CHARS = 4000
OUTPUT_END_CHARS = 10_000
# Only a section is told the session's folder.
folders = {}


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


def text_of(message):
    if isinstance(message, list):
        return '\n'.join(part.get('text', '') for part in message if isinstance(part, dict))
    return message


def clipped(text):
    if not isinstance(text, str):
        return None
    return text if len(text) <= 2 * OUTPUT_END_CHARS else f'{text[:OUTPUT_END_CHARS]}\n{text[-OUTPUT_END_CHARS:]}'


@guarded
def outcome_of(result):
    ran = json.loads(result)
    # A command in the background has a session and the code 0. One that Hermes could not run has an error.
    if ran.get('session_id') or ran.get('error'):
        return None
    return {'exit_code': ran['exit_code'], 'output': clipped(ran.get('output')) if ran['exit_code'] else None}


@guarded
def boot(session):
    session_id = session.get('session_id')
    folders[session_id] = session.get('cwd')
    return send('session_start', session_id, max_bytes=SECTION_CHARS).get('context')


@guarded
def recall(has_sections, session_id=None, user_message=None, **_):
    # A Hermes without sections keeps no context from turn to turn either, so boot comes with each.
    extra = {} if has_sections else {'with_boot': 'once', 'transient': True}
    context = send('prompt', session_id, prompt=text_of(user_message), **extra).get('context')
    return {'context': context} if context else None


@guarded
def check_command(tool_name=None, args=None, session_id=None, **_):
    if tool_name != 'terminal':
        return None
    answer = send('pre_exec', session_id, command=args['command'])
    return {'action': 'block', 'message': answer['reason']} if answer['decision'] == 'deny' else None


@guarded
def add_warning(tool_name=None, args=None, result=None, session_id=None, **_):
    if tool_name != 'terminal':
        return None
    warning = send('post_exec', session_id, command=args['command'], **(outcome_of(result) or {})).get('context')
    return f'{result}\n\n{warning}' if warning else None


@guarded
def end_turn(session_id=None, assistant_response=None, **_):
    send('stop', session_id, output=clipped(assistant_response))


def register(ctx):
    has_sections = hasattr(ctx, 'register_system_prompt_section')
    if has_sections:
        ctx.register_system_prompt_section(
            'memhub', lambda session: boot(session) or '', position='after_memory', max_chars=SECTION_CHARS
        )
    ctx.register_hook('pre_llm_call', lambda **fields: recall(has_sections, **fields))
    ctx.register_hook('pre_tool_call', check_command)
    ctx.register_hook('transform_tool_result', add_warning)
    ctx.register_hook('post_llm_call', end_turn)
