// Fits src/hub/learning/lasting/fitted.json, and prints how prompts fare in fits that leave their repository's owner out.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { countBy, groupBy, mapValues, round } from 'es-toolkit';
import { featuresOf, saidIn } from '../../src/hub/learning/lasting/features.ts';
import { scoreOf, unpack } from '../../src/hub/learning/lasting/model.ts';
import { queryText } from '../../src/hub/recall/pipeline.ts';
import { cachedModel } from '../gate/cached-model.mjs';
import { labelledPrompts, writtenPrompts } from './prompts.mjs';
import { fitWeights } from './regression.mjs';

/** Of prompts labelled `no`, the share that may get a request. Words alone need more room to reach as far. */
const FALSE_ALARMS = { words: 0.07, meaning: 0.05 };
const LABELS = { yes: { target: 1, weight: 3 }, maybe: { target: 0.5, weight: 1 }, no: { target: 0, weight: 1 } };
/** A larger scale is a weaker ridge. */
const SCALES = { words: { wording: 0.5, term: 0.6, vector: 0 }, meaning: { wording: 0.4, term: 0.4, vector: 1.6 } };
/** A term that fewer owners typed is one project's subject, or one person's words. */
const MIN_OWNERS = 4;
/** As the hook embeds a prompt. */
const MAX_TOKENS = 64;
const ROOT = join(__dirname, '../..');

async function main() {
  const { values } = parseArgs({ options: { models: { type: 'string' }, clones: { type: 'string' } } });
  if (!values.models || !values.clones) throw new Error('Give --models and --clones. See fit/lasting/README.md.');
  const model = cachedModel(values.models, join(__dirname, 'vectors.bin'));
  const real = labelledPrompts(values.clones, join(ROOT, 'fit/lasting/labels'));
  const prompts = [...real, ...writtenPrompts(join(ROOT, 'fit/lasting/written.txt'))];
  prompts.sort((a, b) => a.hash.localeCompare(b.hash));
  for (const prompt of prompts) {
    const typed = queryText(prompt.text);
    prompt.features = featuresOf(saidIn(typed));
    prompt.vector = await model.embed(typed, { maxTokens: MAX_TOKENS });
  }
  const fitted = mapValues(SCALES, (scales, mode) => {
    for (const [owner, own] of byOwner(prompts)) {
      const weights = unpack(
        fit(
          prompts.filter((prompt) => prompt.owner !== owner),
          scales,
        ),
      );
      for (const prompt of own) prompt.score = scoreOf(weights, prompt.features, prompt.vector);
    }
    const scores = real.filter(({ label }) => label === 'no').map(({ score }) => score);
    const threshold = round(scores.sort((a, b) => b - a)[Math.floor(FALSE_ALARMS[mode] * scores.length)], 2);
    console.log(`\nBy ${mode}, the prompts that get a request:`);
    console.table(sharesOf(real, threshold));
    return { threshold, ...fit(prompts, scales) };
  });
  writeFileSync(join(ROOT, 'src/hub/learning/lasting/fitted.json'), `${JSON.stringify(fitted)}\n`);
}

/** As the file holds it. */
function fit(prompts, scales) {
  const termsOf = ([, own]) => [...new Set(own.flatMap(({ features }) => [...features.terms]))];
  const owners = countBy(byOwner(prompts).flatMap(termsOf), (term) => `term:${term}`);
  const mean = Array.from(scales.vector ? prompts[0].vector : [], (_, at) =>
    prompts.reduce((sum, { vector }) => sum + vector[at] / prompts.length, 0),
  );
  const names = new Map();
  const columnOf = (name) => names.get(name) ?? names.set(name, names.size).get(name);
  const rows = prompts.map(({ features: { wordings, terms, termValue }, vector, label }) => {
    const inputs = [
      ['constant', 2],
      ...Object.entries(wordings).map(([name, value]) => [`wording:${name}`, scales.wording * value]),
      ...[...terms]
        .map((term) => [`term:${term}`, scales.term * termValue])
        .filter(([name]) => owners[name] >= MIN_OWNERS),
      ...mean.map((centre, at) => [`vector:${at}`, scales.vector * (vector[at] - centre)]),
    ];
    const columns = Int32Array.from(inputs, ([name]) => columnOf(name));
    return { columns, values: Float64Array.from(inputs, ([, value]) => value), ...LABELS[label] };
  });
  const weights = fitWeights(rows, names.size);
  const weightsOf = (kind, digits) =>
    [...names]
      .filter(([name]) => name.startsWith(`${kind}:`))
      .map(([name, column]) => [name.slice(kind.length + 1), round(weights[column] * scales[kind], digits)]);
  const vector = weightsOf('vector', 2).map(([, weight]) => weight);
  const constant = mean.reduce((sum, centre, at) => sum - centre * vector[at], 2 * weights[columnOf('constant')]);
  const terms = weightsOf('term', 1).filter(([, weight]) => weight !== 0);
  return {
    constant: round(constant, 2),
    wordings: Object.fromEntries(weightsOf('wording', 2).sort(([, a], [, b]) => b - a)),
    terms: mapValues(
      groupBy(terms, ([, weight]) => weight),
      (same) =>
        same
          .map(([term]) => term)
          .sort()
          .join(),
    ),
    vector,
  };
}

function byOwner(prompts) {
  return Object.entries(
    groupBy(
      prompts.filter(({ owner }) => owner),
      ({ owner }) => owner,
    ),
  );
}

function sharesOf(prompts, threshold) {
  const languages = groupBy(prompts, ({ features }) => (features.wordings.chinese ? 'Chinese' : 'English'));
  return mapValues({ all: prompts, ...languages }, (some) =>
    mapValues(LABELS, (_, label) => {
      const own = some.filter((prompt) => prompt.label === label);
      return `${((100 * own.filter(({ score }) => score >= threshold).length) / own.length).toFixed(1)}% of ${own.length}`;
    }),
  );
}

void main();
