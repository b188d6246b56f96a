"""Loads memhub's plugin as Hermes documents it, and plays one session: hermes.py FILE, with the steps on stdin."""

import importlib.util
import json
import logging
import sys
from enum import Enum
from types import MappingProxyType, SimpleNamespace

script = json.loads(sys.stdin.buffer.read())
hooks, sections, notices = {}, [], []
# A chat has the gateway's values for a turn, such as PLATFORM and USER_ID.
chat, platform = script.get('chat', {}), script.get('platform', 'cli')
sys.modules['gateway.session_context'] = SimpleNamespace(
    get_session_env=lambda name, default: chat.get(name.removeprefix('HERMES_SESSION_'), default)
)
logging.root.addHandler(SimpleNamespace(level=0, handle=lambda record: notices.append(record.getMessage())))

spec = importlib.util.spec_from_file_location('hermes_plugins.memhub', sys.argv[1])
plugin = importlib.util.module_from_spec(spec)
spec.loader.exec_module(plugin)
ctx = SimpleNamespace(register_hook=hooks.__setitem__)
if not script.get('old'):
    ctx.register_system_prompt_section = lambda name, render, *, position, max_chars: sections.append((render, max_chars))
plugin.register(ctx)
if 'extra' in script:
    member = Enum('Platform', {'IT': chat.get('PLATFORM', 'telegram')}).IT
    config = SimpleNamespace(platforms={member: SimpleNamespace(extra=script['extra'])})
    event = SimpleNamespace(source=SimpleNamespace(platform=member))
    assert hooks['pre_gateway_dispatch'](event=event, gateway=SimpleNamespace(config=config)) is None


def emit(name, **fields):
    return hooks[name](session_id=script['session'], added_in_a_later_version=1, **fields)


def system_prompt():
    session = MappingProxyType({'session_id': script['session'], 'cwd': script['cwd'], 'platform': platform})
    texts = [(render(session), max_chars) for render, max_chars in sections]
    return ''.join(text for text, max_chars in texts if len(text) <= max_chars)


system, results = system_prompt(), []
for step in script['steps']:
    added = blocked = None
    if 'prompt' in step:
        added = (emit('pre_llm_call', user_message=step['prompt'], platform=platform) or {}).get('context')
        emit('post_llm_call', assistant_response='done')
    if 'command' in step:
        call = {'tool_name': step.get('tool', 'terminal'), 'args': {'command': step['command']}}
        verdict = emit('pre_tool_call', **call) or {}
        blocked = verdict['message'] if verdict.get('action') == 'block' else None
        added = None if blocked else emit('transform_tool_result', result=step.get('result', '{}'), **call)
    if 'edit' in step:
        added = emit('transform_tool_result', tool_name='patch', args={'path': step['edit']}, result='{}')
    if 'compact' in step:
        system = system_prompt()
    results.append({'system': system, 'added': added or '', 'blocked': blocked, 'notice': ''.join(notices)})
    notices.clear()
print(json.dumps(results))
