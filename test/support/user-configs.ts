// Generated homes: for every host, the files that memhub edits, as people and the hosts themselves write them.
import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { evaluate, parse as parseJson5 } from '@humanwhocodes/momoa';
import { getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';
import { parse as parseYaml, stringify as printYaml } from 'yaml';

const server = { command: 'other', args: ['a b', '中'] };
const group = { matcher: 'Edit', hooks: [{ type: 'command', command: 'notify-me' }] };
const servers = (...path) => [{}, { other: server }].map((inner) => nest(path, inner));
const nest = (path, value) => path.reduceRight((inner, key) => ({ [key]: inner }), value);
const hooks = (event, item, ...path) =>
  [{}, { [event]: [] }, { [event]: [item], Unrelated: [item] }].map((one) => nest(path, one));

/** For each file: its format, then groups of alternatives, of which a generated file holds at most one each. */
const CONFIGS = {
  codex: {
    '.codex/config.toml': ['toml', servers('mcp_servers')],
    '.codex/hooks.json': ['json', hooks('Stop', group, 'hooks')],
    '.codex/AGENTS.md': ['markdown'],
  },
  claude: {
    '.claude/settings.json': ['json', hooks('PreToolUse', group, 'hooks'), [{ permissions: { allow: ['Read'] } }]],
    '.claude.json': ['json', servers('mcpServers')],
  },
  opencode: {
    '.config/opencode/opencode.json': ['json', servers('mcp'), [{ instructions: [] }, { instructions: ['mine.md'] }]],
    '.config/opencode/opencode.jsonc': ['json', servers('mcp'), [{ instructions: ['ours.md'] }]],
  },
  openclaw: {
    '.openclaw/openclaw.json': [
      'json5',
      servers('mcp', 'servers'),
      [
        { plugins: {} },
        { plugins: { allow: [] } },
        { plugins: { allow: ['other'], entries: { other: { enabled: true } } } },
      ],
    ],
    '.openclaw/workspace/AGENTS.md': ['markdown'],
  },
  cursor: {
    '.cursor/hooks.json': [
      'json',
      [{ version: 1 }, ...hooks('stop', { command: 'notify-me' }, 'hooks').map((one) => ({ version: 1, ...one }))],
    ],
    '.cursor/mcp.json': ['json', servers('mcpServers')],
  },
  pi: {
    '.pi/agent/mcp.json': ['json', servers('mcpServers')],
    '.pi/agent/CLAUDE.md': ['markdown'],
  },
  hermes: {
    '.hermes/config.yaml': [
      'yaml',
      [...servers('mcp_servers'), { mcp_servers: null }],
      [{ plugins: null }, { plugins: { enabled: [] } }, { plugins: { enabled: ['other'], disabled: ['old'] } }],
    ],
  },
  zcode: {
    '.zcode/cli/config.json': [
      'json',
      servers('mcp', 'servers'),
      [
        { hooks: { enabled: false } },
        ...[true, false].map((enabled) => ({ hooks: { enabled, events: { Stop: [group] } } })),
      ],
    ],
    '.zcode/AGENTS.md': ['markdown'],
  },
  dsh: {
    '.dsh/cordis.patch.yml': [
      'yaml list',
      [{ id: 'llm', config: { model: 'no' } }],
      [{ insert: [{ id: 'other', name: 'other' }] }],
    ],
    '.dsh/AGENTS.md': ['markdown'],
  },
  gemini: {
    '.gemini/settings.json': ['json', hooks('BeforeTool', group, 'hooks'), servers('mcpServers')],
    '.gemini/GEMINI.md': ['markdown'],
  },
  copilot: {
    '.copilot/mcp-config.json': ['json', servers('mcpServers')],
    '.copilot/copilot-instructions.md': ['markdown'],
  },
};
export const HOST_IDS = Object.keys(CONFIGS);

function printToml(table, path = []) {
  const isTable = ([, value]) => typeof value === 'object' && !Array.isArray(value);
  const pairs = Object.entries(table).filter((pair) => !isTable(pair));
  return [
    ...(path.length > 0 ? [`[${path.join('.')}]`] : []),
    ...pairs.map(([key, value]) => `${key} = ${JSON.stringify(value)}`),
    ...Object.entries(table)
      .filter(isTable)
      .map(([key, inner]) => printToml(inner, [...path, key])),
  ].join('\n');
}

const printJson = (data, { indent }) => JSON.stringify(data, null, indent);
const yaml = {
  comment: '# 我的 comment\n',
  broken: 'a: [1\n',
  parse: (text) => parseYaml(text, { logLevel: 'error' }),
  print: (data, { indent }) =>
    printYaml(data, {
      indent: indent || 2,
      indentSeq: indent !== 2,
      collectionStyle: indent ? 'block' : 'flow',
      nullStr: indent ? '' : 'null',
    }).trimEnd(),
};

/** Read and printed without memhub's editors. */
export const FORMATS = {
  json: { comment: '// 我的 comment\n', broken: '{"a": [1', parse: parseJsonc, print: printJson },
  json5: {
    comment: '/* 我的 comment */ ',
    broken: '{a: [1',
    parse: (text) => evaluate(parseJson5(text, { mode: 'json5' })),
    print: (data, style) =>
      printJson(data, style)
        .replace(/"(\w+)":/g, '$1:')
        .replace(/(?<=["\]}])\n(?=\s*[\]}])/g, ',\n')
        .replaceAll('"', "'"),
  },
  toml: {
    comment: '# 我的 comment\n',
    broken: '[a',
    parse: (text) => getStaticTOMLValue(parseTOML(text)),
    print: (data) => printToml(data),
  },
  yaml,
  'yaml list': yaml,
  markdown: {
    comment: '<!-- 我的 comment -->\n',
    broken: '<!-- memhub:end -->\n',
    parse: (text) => text.split(/\r?\n/).filter((line) => line && !line.includes('我的')),
    print: (lines) => lines.join('\n\n'),
  },
};

const style = fc.record({
  indent: fc.constantFrom(0, 2, 4),
  eol: fc.constantFrom('\n', '\r\n'),
  end: fc.constantFrom('', '\n', '\n\n'),
  bom: fc.constantFrom('', '', '\uFEFF'),
  hasComment: fc.boolean(),
});

export function print({ format, data, style: { eol, end, bom, hasComment, ...rest } }) {
  const { comment, print: printData } = FORMATS[format];
  return bom + ((hasComment ? comment : '') + printData(data, rest) + end).replaceAll('\n', eol);
}

export const dataIn = (format, text) => FORMATS[format].parse(text.replace(/^\uFEFF/, ''));

/** What the user, or the host, adds later. */
export function withAddition(format, data) {
  if (format === 'markdown') return [...data, 'Added later.'];
  return format === 'yaml list' ? [...data, { id: 'later', disabled: true }] : { ...data, later: { added: true } };
}

function fileOf(host, name, [format, ...groups]) {
  const parts = fc
    .tuple(...groups.map((alternatives) => fc.option(fc.constantFrom(...alternatives), { freq: 4 })))
    .map((chosen) => chosen.filter(Boolean));
  const data =
    {
      markdown: fc.subarray(['# 规则', 'Be kind. `<!-- memhub:end -->`'], { minLength: 1 }),
      'yaml list': parts,
    }[format] ?? parts.map((chosen) => Object.assign({ model: 'x' }, ...chosen));
  return fc.record({ data, style }).map((file) => ({ host, name, format, ...file }));
}

/** The files of one home. Any may be missing, unless `whole`. */
export function homes({ whole = false } = {}) {
  const files = Object.entries(CONFIGS).flatMap(([host, own]) =>
    Object.entries(own).map(([name, spec]) => fileOf(host, name, spec)),
  );
  return fc
    .tuple(...files.map((file) => (whole ? file : fc.option(file, { freq: 4 }))))
    .map((all) => all.filter(Boolean));
}
