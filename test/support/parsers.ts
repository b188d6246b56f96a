// All that memhub parses by itself, each with the pieces that mean something to it.
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attempt } from 'es-toolkit';
import { runsOf } from '../../console/tasks/terminal-text.ts';
import { touchedFiles } from '../../src/agents/hooks/touched-files.ts';
import { promptEventsOf } from '../../src/agents/hosts/claude/typed-text.ts';
import { isNarration } from '../../src/agents/transcripts/kept-text.ts';
import { remedyOf } from '../../src/agents/transcripts/remedy.ts';
import { toIsoTime } from '../../src/client/dates.ts';
import { parseConfig } from '../../src/client/git/config.ts';
import { parseMemoryFile } from '../../src/client/git-kb/format.ts';
import { parseSshLine } from '../../src/client/git/ssh-config.ts';
import { recogniseExport } from '../../src/client/import/recognise.ts';
import { parseRows } from '../../src/client/import/rows.ts';
import { sectionsOf } from '../../src/hub/text/documents/sections.ts';
import { htmlToMarkdown } from '../../src/hub/text/documents/html.ts';
import { itemsIn, Strings } from '../../src/hub/learning/lessons/prompt.ts';
import { savePromptFor } from '../../src/hub/learning/save-prompts.ts';
import { mentionsIn } from '../../src/hub/text/entities/mentions.ts';
import { declaredIn } from '../../src/client/checkout/declarations.ts';
import { referencesIn } from '../../src/hub/text/references.ts';
import { cleanLabel } from '../../src/hub/text/clean.ts';
import { slugOf, titleFrom } from '../../src/hub/memory/naming.ts';
import { errorSignatureOf, normaliseCommand } from '../../src/digest/commands.ts';
import { analyseMemory } from '../../src/hub/text/analyser.ts';
import { gistOf } from '../../src/hub/recall/note-gists.ts';
import { errorLinesOf } from '../../src/digest/error-lines.ts';
import { withProposal } from '../../src/hub/recall/triggers/follow-up.ts';
import { commandAnchorsOf } from '../../src/hub/text/anchors/commands.ts';
import { fileAnchorsOf } from '../../src/hub/text/anchors/files.ts';
import { fitCues } from '../../src/protocol/cues.ts';
import { parseTerms } from '../../src/hub/recall/query/terms.ts';
import { datesIn } from '../../src/hub/recall/query/dates.ts';
import { MemhubError } from '../../src/protocol/errors.ts';
import { escapeTags, withoutInjectedText } from '../../src/protocol/injected.ts';
import { typedPartOf } from '../../src/protocol/typed-prompt.ts';
import { splitPrivate } from '../../src/protocol/private-text.ts';
import { matchingRules } from '../../src/protocol/rule-match.ts';
import { maskSecrets } from '../../src/protocol/secrets/mask.ts';
import { digestOf } from '../../src/digest/digest.ts';
import { readSample } from '../../src/run/sample.ts';
import { JSON5 } from '../../src/system/config-files/json5.ts';
import { JSONC } from '../../src/system/config-files/jsonc.ts';
import { MARKDOWN, removeBlock, setBlock } from '../../src/system/config-files/marked-block.ts';
import { inFile } from '../../src/system/config-files/splice.ts';
import { TOML } from '../../src/system/config-files/toml.ts';
import { YAML } from '../../src/system/config-files/yaml.ts';
import { runToEnd } from '../../src/protocol/steps.ts';

const COMMON = [
  ' ',
  '\n',
  '\r\n',
  '\t',
  'a',
  'A',
  '1',
  '-',
  '.',
  ':',
  '/',
  '_',
  '"',
  "'",
  '\\',
  '中',
  '😀',
  '\0',
  '\ud800',
];
const piecesOf = (list) => [...COMMON, ...list.split('¦')];
const RULES = ['git push*--force*', '*a*a*a*b', 'rm -rf ?'].map((pattern) => ({
  pattern,
  scope: 'global',
  repos: [],
  branch: null,
}));

function digest(output) {
  const folder = mkdtempSync(join(tmpdir(), 'mh-'));
  writeFileSync(join(folder, 'log'), output);
  const fd = openSync(join(folder, 'log'), 'r');
  try {
    return digestOf(readSample(fd), ['tool']);
  } finally {
    closeSync(fd);
    rmSync(folder, { recursive: true });
  }
}

const editing = (format) => (text) =>
  inFile('config', () =>
    format.remove(format.set(text, ['servers', 'memhub'], { command: 'x' }), ['servers', 'memhub']),
  );

// prettier-ignore
export const PARSERS = {
  'shell commands': [piecesOf('git push¦ --force¦$(¦)¦`¦(¦{¦}¦;¦&&¦|¦<<E\n¦E\n¦sh -c ¦sudo ¦env ¦A=1 ¦eval ¦xargs ¦>¦#¦${¦$\''), (text) => matchingRules(RULES, text, {})],
  'observed commands': [piecesOf('cd a && ¦|¦;¦error¦Error: ¦npm ¦2>&1¦0x¦at '), (text) => [normaliseCommand(text), errorSignatureOf(text)]],
  'anchors': [piecesOf('`¦src/¦.ts¦*¦**/¦[id]¦never run ¦not npm/¦use pnpm ¦git commit ¦A=1 ¦ --force¦。¦不要¦- ¦https://'), (text) => [fileAnchorsOf(text, []), commandAnchorsOf(text)]],
  'errors': [piecesOf('Error: ¦ERR_A¦E_¦/a/b¦C:¦error TS2307: ¦FAIL ¦    at ¦\u001B[¦\r'), (output) => errorLinesOf({ command: 'make', exit_code: 1, output })],
  'follow-ups': [piecesOf('```¦1. ¦2) ¦- ¦Shall I?¦。'), (text) => [withProposal('2', text), withProposal(text, 'Shall I?')]],
  'secrets': [piecesOf('password¦token¦密码¦=¦ is ¦ for ¦sk-¦eyJ¦://¦@¦curl ¦mysql ¦ -p¦Bearer ¦-----BEGIN PRIVATE KEY-----¦key¦`¦(¦|¦<password>¦aB3¦hvs.¦xoxb-¦EAAA¦%¦+¦user ¦identified by ¦Cookie: ¦sid=¦@tcp(¦name: ¦value¦postgres://a:¦_KEY='), maskSecrets],
  'injected text': [piecesOf('<recall¦>¦</recall>¦<¦[¦0.50 | a://b | ¦`'), (text) => escapeTags(withoutInjectedText(text))],
  'private text': [piecesOf('<private>¦</private>¦<PRIVATE >¦`¦<'), splitPrivate],
  "hosts' messages": [piecesOf('<system-reminder>¦</system-reminder>¦<task-notification>¦[Request interrupted by user¦]'), typedPartOf],
  'past turns': [piecesOf('<ide_selection>¦</ide_selection>¦<command-name>¦now ¦ok, ¦```¦because ¦. ¦。¦a.ts:1¦ | grep ¦/'), (text) => [promptEventsOf(text), isNarration(text), remedyOf({ text, words: [], error: text }, { text: `${text}x`, words: [] }, [{ kind: 'said', text }])]],
  'prompts': [piecesOf('remember ¦记住¦archive ¦2026¦May ¦年¦月¦的¦?¦aB¦\u0301'), (text) => [parseTerms(text), datesIn(text), savePromptFor(text)]],
  'notes': [piecesOf('aB¦++¦#¦。¦---\n¦```¦\u0301¦’'), (text) => [runToEnd(analyseMemory({ title: '', text, tags: [] })), slugOf(titleFrom(text)), cleanLabel(text)]],
  'gists': [piecesOf('---\n¦```¦**¦[¦](¦)¦。¦，¦the ¦# '), (text) => [gistOf({ title: titleFrom(text), text, tags: '[]' }, `a://${slugOf(titleFrom(text))}`, false), fitCues([text])]],
  'references': [piecesOf('removed ¦the ¦, ¦`¦aB¦a.ts¦src/¦删除了¦class ¦def ¦public ¦(¦)¦{¦=¦<¦A_B'), (text) => [referencesIn(text), declaredIn(text)]],
  'entities': [piecesOf('[[¦]]¦`¦Redis ¦src/¦.ts¦@a/¦ERR_¦uses ¦(¦“'), mentionsIn],
  'Markdown': [piecesOf('data:a/b;base64,¦data:a/b,<svg¦# ¦```¦---\n¦===\n¦[¦](¦)¦![¦<!--¦-->¦<a>¦<¦|¦*¦> ¦`'), (text) => [runToEnd(analyseMemory({ title: '', text, tags: [], document_format: 'markdown' })), runToEnd(sectionsOf(text, 'code'))]],
  'HTML': [piecesOf('<div>¦</div>¦<p>¦<li>¦<ul>¦<pre>¦<h1>¦<table>¦<td>¦<!--¦<script>¦<a href=¦&amp;¦<¦>¦</b>'), htmlToMarkdown],
  'memory files': [piecesOf('---\n¦title: ¦tags: ¦files: ¦uri: ¦- ¦[¦]¦{¦}¦,¦#¦&a ¦../¦<<<<<<< '), (text) => parseMemoryFile('.memhub/memories/a.md', Buffer.from(text))],
  'patches': [piecesOf('*** ¦Add File: ¦Update File: ¦Move to: ¦+¦@@'), touchedFiles],
  "other tools' exports": [
    piecesOf('---\nid: a\n¦confidence: 1\ncategories: a\n¦---\n¦{"memory":"a"}\n¦{"results"¦:[¦]}¦{"from":"a","relationType":1}\n'),
    recogniseExport,
  ],
  "a model's lessons": [piecesOf('{"lessons":¦[¦]¦{¦}¦\\¦```¦{"lessons":[]}'), (text) => attempt(() => itemsIn(text, 'lessons', Strings))],
  'import files': [piecesOf('{"text":¦}¦[¦]¦,¦#¦"created_at":¦{"text":"a"}\n'), (text) => [...parseRows(text).rows]],
  'dates': [piecesOf('2026¦31¦March ¦年¦月¦日¦T¦Z¦+08¦(¦)¦ PM¦ ago'), toIsoTime],
  'output filters': [piecesOf('error¦FAIL ¦ok ¦warning: ¦    at ¦(¦)¦[¦]¦\u001B[¦\r¦=¦%¦Traceback (most recent call last):\n¦diff --git ¦@@ ¦+¦npm ERR! ¦test ¦--> ¦●¦E   '), digest],
  "a task's output": [piecesOf('\u001B¦\u001B[¦\u001B]8;;¦\u001B[31m¦1;¦m¦K¦\r¦\u0007'), runsOf],
  "git's and ssh's config": [piecesOf('[remote ¦[¦]¦url=¦=¦#¦;¦\\\n¦Host '), (text) => [parseConfig(text), parseSshLine(text)]],
  'JSON with comments': [piecesOf('{¦}¦[¦]¦,¦"a":¦"servers":¦//¦/*¦*/¦{"a":1,¦"a":1,¦1}'), editing(JSONC)],
  'JSON5': [piecesOf('{¦}¦[¦]¦,¦a:¦servers:¦//¦/*¦*/¦{a:1,¦a:1,¦1}'), editing(JSON5)],
  'TOML': [piecesOf('[¦]¦{¦}¦=¦,¦#¦"""¦a=¦[[a]]\n¦[servers]\n¦a.¦# a\n'), editing(TOML)],
  'YAML': [piecesOf('a: ¦- ¦servers:\n¦  ¦[¦]¦{¦}¦,¦#¦&a ¦*a¦|¦---\n¦!!js ¦? ¦# a\n'), editing(YAML)],
  'marked blocks': [piecesOf(`${MARKDOWN.begin}\n¦${MARKDOWN.end}\n¦<!--¦\`\`\`\n`), (text) => inFile('config', () => removeBlock(setBlock(text, MARKDOWN, 'x'), MARKDOWN))],
};

/** Throws only what a user could not be told. */
export function parseOrRefuse(parse, text) {
  try {
    parse(text);
  } catch (error) {
    if (!(error instanceof MemhubError)) throw error;
  }
}
