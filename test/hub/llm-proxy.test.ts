import fc from 'fast-check';
import { expect, test } from 'vitest';
import { providerEdit, providerRemoval } from '../../src/agents/hosts/codex/llm-proxy.ts';
import { findEndpoint } from '../../src/hub/llm-proxy/endpoints.ts';
import { KeyMask } from '../../src/hub/llm-proxy/key-mask.ts';
import { Meter } from '../../src/hub/llm-proxy/meter.ts';
import { TOML } from '../../src/system/config-files/toml.ts';
import { holds, textOf } from '../support/properties.ts';

const cuts = fc.array(fc.nat(400), { maxLength: 20 });

function inPieces(text, offsets) {
  const bytes = Buffer.from(text);
  const ends = [...offsets.map((offset) => offset % (bytes.length + 1)).toSorted((a, b) => a - b), bytes.length];
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

test('a key is hidden however the reply is cut, and nothing else changes or waits', () => {
  const spellings = ['ab/ac', 'ab\\/ac', 'ab%2Fac'];
  holds(textOf([...spellings, 'a', 'ab/a', 'ab%2', 'c', '李', '\n']), cuts, (text, offsets) => {
    const mask = new KeyMask('ab/ac');
    const passed = Buffer.concat(inPieces(`${text}\n\n`, offsets).map((piece) => mask.push(piece)));
    expect(passed.toString()).toBe(`${text.replace(/ab(\/|\\\/|%2F)ac/g, (key) => '*'.repeat(key.length))}\n\n`);
  });
});

test('usage is read however the stream is cut, whatever else it holds', () => {
  const usage = { input_tokens: 7, output_tokens: 3 };
  const last = JSON.stringify({ type: 'response.completed', response: { model: '模型', usage } });
  holds(fc.array(fc.json()), fc.constantFrom('\n', '\r\n'), cuts, (others, eol, offsets) => {
    const meter = new Meter(true);
    const stream = [...others, last].map((data) => `: ping${eol}data: ${data}${eol}${eol}`).join('');
    for (const piece of inPieces(stream, offsets)) meter.push(piece);
    expect([meter.ending, meter.usage]).toEqual(['completed', { ...usage, model: '模型', cached_tokens: null }]);
  });
});

test('no path that is passed on leaves /models, even for an upstream that decodes twice', () => {
  holds(textOf(['/a', '/a', '/a', '/', '.', '..', '%2e', '%2F', '%25', '2F', '\\', '%5C', ';', '#'], 5), (rest) => {
    const { path = '/models' } = findEndpoint('GET', `/v1/models${rest}`) ?? {};
    const decoded = decodeURIComponent(decodeURIComponent(path));
    expect(new URL(decoded, 'http://upstream').pathname).toBe(decoded);
    expect(decoded).toMatch(/^\/models(\/|$)/);
  });
});

test("Codex's provider goes into any config.toml once, and comes out again", () => {
  const machine = { launcher: '/home/a "b"/.memhub/bin/memhub', platform: 'linux' };
  const top = fc.subarray([
    '#:schema x',
    '# note',
    'model = "m"',
    'model_provider = "own" # why',
    'features.hooks = true',
  ]);
  const providers = fc.constantFrom(
    [],
    ['model_providers.own.name = "own"'],
    ['model_providers = { own = { name = "own" } }'],
    ['[model_providers.own]', 'name = "own"', '', '[profiles.p]', 'model_provider = "p"'],
  );
  const auths = fc.array(fc.constantFrom('command', 'env'), { minLength: 1, maxLength: 3 });
  holds(top, providers, fc.constantFrom('\n', '\r\n'), auths, fc.string(), (first, second, eol, ways, store) => {
    const text = [...first, ...second].map((line) => line + eol).join('');
    const edits = ways.map((auth) => providerEdit(machine, '', { base_url: 'http://hub/v1', auth, store }));
    const edited = edits.reduce((before, edit) => edit.apply(before), text);
    expect(edits.at(-1).apply(edited)).toBe(edited);
    const { model_provider, model_providers } = TOML.get(edited);
    const isEnv = ways.at(-1) === 'env';
    expect([model_provider, 'env_key' in model_providers.memhub, 'auth' in model_providers.memhub]).toEqual([
      'memhub',
      isEnv,
      !isEnv,
    ]);
    expect(providerRemoval(machine, '').remove(edited, text)).toBe(text);
  });
});
