import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutImageData } from '../../../src/protocol/data-uris.ts';
import { titleFrom } from '../../../src/hub/memory/naming.ts';
import { analyseMemory } from '../../../src/hub/text/analyser.ts';
import { readable } from '../../../src/hub/text/documents/blocks.ts';
import { htmlToMarkdown } from '../../../src/hub/text/documents/html.ts';
import { readDocument } from '../../../src/hub/text/documents/read-document.ts';
import { sectionsOf } from '../../../src/hub/text/documents/sections.ts';
import { holds, textOf } from '../../support/properties.ts';
import { runToEnd } from '../../../src/protocol/steps.ts';

const MARKDOWN = [
  '# A\n',
  '### B\n',
  'C\n===\n',
  '\n',
  '\n\n',
  '```\n',
  '- item\n',
  '> ',
  '| a | b |\n',
  '|-|-|\n',
  '<div>',
  '[x]: y\n',
  '😀'.repeat(900),
  '词。',
  'word '.repeat(200),
];

test('the passages of any document are its whole text, in order, and none is too long', () => {
  holds(textOf(MARKDOWN), fc.constantFrom('markdown', 'text', 'code'), (text, format) => {
    const pieces = runToEnd(sectionsOf(text, format)).map(({ start, end }) => text.slice(start, end));
    expect(pieces.join('')).toBe(text);
    expect(pieces.filter((piece) => piece.length > 4000 || !piece.isWellFormed())).toEqual([]);
  });
});

test('a document that is read in steps has the passages that it has when read whole', () => {
  holds(textOf(MARKDOWN), fc.integer({ min: 1, max: 2000 }), (text, stepChars) => {
    expect(runToEnd(sectionsOf(text, 'markdown', stepChars))).toEqual(runToEnd(sectionsOf(text, 'markdown', Infinity)));
  });
});

test('a passage has the headings above it, and none from code', () => {
  const text = 'Intro\n\nTop\n===\n## [Empty](x)\n### `Deep`\none\n```\n# comment\n```\n## Next\ntwo';
  expect(runToEnd(sectionsOf(text, 'markdown')).map(({ heading }) => heading)).toEqual([
    '',
    'Top > Empty > Deep',
    'Top > Next',
  ]);
});

test('a reader sees no badges, link targets or table of contents', () => {
  const text =
    '[![CI](a.svg)](b) [![npm][i]][u]\n\n- [Usage](#usage)\n\nSee **the** [guide](https://x) for Promise<string>.\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n中文\n换行';
  expect(readable(text, 'markdown')).toBe('See the guide for Promise<string>.\na: 1 | b: 2\n中文换行');
});

test('a page keeps its headings, lists, tables and code', () => {
  const html = `<title>T</title><style>p{}</style><h1>Top <a class="headerlink">¶</a></h1><ul><li><p>one</p><li>two <code>x</code></ul>
    <table><tr><td>a<td>b</table><pre><code>if (a &lt; b)\n  go();</code></pre><p hidden>no</p><svg><title>icon</title></svg>`;
  expect(htmlToMarkdown(html)).toEqual({
    title: 'T',
    text: '# Top\n\n- one\n\n- two `x`\n\n| a | b |\n\n`````\nif (a < b)\n  go();\n`````',
  });
});

test('a page keeps what its values mean', () => {
  const html =
    '<p><del>200</del> 150 kr, 10<sup>3</sup> kg</p><ol><li>Stop<li>Start</ol><table><tr><th>Class<th>Price<tr><td><p>Adult</p><td>120</table>';
  expect(readable(htmlToMarkdown(html).text, 'markdown')).toBe(
    '~~200~~ 150 kr, 10^3 kg\n1. Stop\n2. Start\nClass: Adult | Price: 120',
  );
});

test('a page that is nested without end is refused, and a list of headings stays a few passages', () => {
  expect(() => htmlToMarkdown('<div>'.repeat(2001))).toThrow('nested more than 2000');
  expect(htmlToMarkdown('<p>a<br><img>'.repeat(3000)).text).toMatch(/^a\n/);
  expect(runToEnd(sectionsOf('# a\nb\n'.repeat(50_000), 'markdown')).length).toBeLessThanOrEqual(20_000);
});

test('no visible word of a page is lost, and no script is kept', () => {
  const pieces = [
    '<p>',
    '</p>',
    '<h2>',
    '</h2>',
    '<li>',
    '<pre>',
    '</pre>',
    '<br>',
    '<td>',
    '<b>',
    '<!-- spy -->',
    '<script>spy</script>',
    ' seen ',
  ];
  holds(textOf(pieces), (html) => {
    const { text } = htmlToMarkdown(html);
    expect(text.match(/seen|spy/g)).toEqual(html.match(/seen/g));
  });
});

test('whatever stands in front matter, the body is kept and no value is lost', () => {
  const lines = [
    'title: 1.10\n',
    'tags: [007, no]\n',
    'tags:\n  - deep\n',
    'author: {name: kept}\n',
    'a: b: c\n',
    '# note\n',
    '\n',
    'plain words\n',
    '标题：中文\n',
  ];
  holds(textOf(lines, 4), (fields) => {
    const { draft } = readDocument({ format: 'markdown', text: `---\n${fields}---\nbody` });
    expect(draft.text).toMatch(/body$/);
    for (const value of fields.match(/1\.10|007|deep|kept|plain words|中文/g) ?? [])
      expect(JSON.stringify(draft)).toContain(value);
  });
});

const DATA = 'iVBOR/kafka+AAA9'.repeat(2000);

test.each([
  `![chart](data:image/png;base64,${DATA})`,
  `![chart](data:image/png;base64,${DATA.slice(0, 760).replace(/.{76}(?=.)/g, '$&\n')}AA==)`,
  `![chart](data:image/png;base64,AAAA/[REDACTED]/${DATA})`,
  `![][image1]\n\n[image1]: <data:image/png;base64,${DATA}>`,
  `<img src="data:image/jpeg;charset=utf-8;base64,${DATA}">`,
  `![chart](data:image/svg+xml,%3Csvg%20id='kafka'%3E${DATA}%3C/svg%3E)`,
  `<img src='data:image/svg+xml;utf8,<svg id="kafka"><path d="M0 0 L10 10 L20 0 Z"/></svg>'>`,
])('an embedded image gives no terms, and hides no title (%#)', (image) => {
  const text = `${image}\n\n# Ferries\n\nThey leave at dusk.`;
  const { draft } = readDocument({ format: 'markdown', text });
  expect([draft.title, draft.text.length < 150]).toEqual(['Ferries', true]);
  for (const document_format of ['markdown', 'code', undefined]) {
    const passages = runToEnd(analyseMemory({ title: '', text, tags: [], document_format }));
    const terms = passages.map((passage) => passage.terms);
    expect(passages.map(({ start, end }) => withoutImageData(text.slice(start, end))).join()).not.toContain('kafka');
    expect(terms.join(' ')).toMatch(/^(?!.*kafka).*dusk/s);
    expect(terms.length).toBeLessThan(5);
  }
});

test('a note is not named after its embedded image or its second front matter', () => {
  expect(titleFrom(`![](data:image/png;base64,${DATA})\nFerries leave at dusk`)).toBe('Ferries leave at dusk');
  expect(titleFrom('---\nid: 1\n---\n\n---\ntype: a\n---\nFerries leave at dusk')).toBe('Ferries leave at dusk');
});

test.each([
  ['---\nid: 7\ntags: a\n---\n---\ntitle: Ferries\ntags: [b]\n---\nDusk', ['a', 'b'], '- id: 7\n\nDusk'],
  ['---\ntitle: Ferries\n---\n\n+++\ntitle = "Boats"\n+++\nDusk', [], 'Dusk'],
  ['---\n---\n---\nid: 7\n---\n## Ferries', [], '- id: 7\n\n## Ferries'],
  ['---\ntitle: Ferries\n---\n---\nNote: dusk\n---\n', [], '---\nNote: dusk\n---'],
])('each block of front matter is read in %j', (text, tags, body) => {
  expect(readDocument({ format: 'markdown', text }).draft).toMatchObject({ title: 'Ferries', tags, text: body });
});
