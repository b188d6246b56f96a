// Fits src/hub/recall/history/fitted.json, and prints how the projects fare when each is left out of the fit.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { mean } from 'es-toolkit';
import { gateInputsOf, orderInputsOf } from '../../src/hub/recall/history/inputs.ts';
import { isRuledOut, leadOf } from '../../src/hub/recall/history/models.ts';
import { readRows } from '../../test/support/json-lines.mjs';
import { cachedModel } from '../gate/cached-model.mjs';
import { listwise, logLoss } from '../gate/losses.mjs';
import { Regression } from '../gate/regression.mjs';
import { samplesOf } from './samples.mjs';

/** Of the prompts that no session helps with, the share that may get a wrong one: of the written, and of the typed. */
const NOISE = 0.08;
/** They are few, and yet the only ones with the routine orders that most prompts are. */
const TYPED_WEIGHT = 3;
const LABELS = join(__dirname, '../../fit/history/labels');
const OUTPUT = join(__dirname, '../../src/hub/recall/history/fitted.json');

async function main() {
  const { values, positionals } = parseArgs({
    options: { models: { type: 'string' }, reuse: { type: 'boolean' } },
    allowPositionals: true,
  });
  if (!values.models || !positionals[0]) throw new Error('Give --models and a folder. See fit/history/README.md.');
  const model = cachedModel(values.models, join(__dirname, 'vectors.bin'));
  const samples = [];
  for (const name of readdirSync(LABELS)) {
    const group = basename(name, '.jsonl');
    const file = join(__dirname, `history-${group}.samples`);
    if (!values.reuse || !existsSync(file))
      writeFileSync(file, serialize(await samplesOf(group, readRows(join(LABELS, name)), positionals[0], model)));
    samples.push(...deserialize(readFileSync(file)));
  }
  const fitted = {};
  for (const mode of ['words', 'meaning']) {
    const own = samples.filter((sample) => sample.mode === mode);
    fitted[mode] = fitMode(own);
    console.log(`\nBy ${mode}, at the threshold ${fitted[mode].threshold}; each project left out of its fit:`);
    console.table(scoresOf(own, fitted[mode].threshold));
  }
  writeFileSync(OUTPUT, `${JSON.stringify(fitted, null, 2)}\n`);
}

/** Also gives each sample its labels in `ranked` order, and the `probability` of the best, from fits without its group. */
function fitMode(samples) {
  const groups = new Set(samples.map(({ group }) => group));
  const order = new Regression(
    samples.filter(({ purpose }) => purpose === 'search'),
    orderInputsOf,
    listwise,
  );
  const tops = [];
  for (const group of groups) {
    const logitOf = order.without(group);
    for (const sample of samples.filter((each) => each.group === group)) {
      const ranked = sample.features.map((features, at) => ({
        features,
        label: sample.labels[at],
        logit: logitOf(features),
      }));
      const [best] = ranked.sort((a, b) => b.logit - a.logit);
      sample.ranked = ranked.map(({ label }) => label);
      if (sample.purpose !== 'hook' || !best || isRuledOut(best.features)) continue;
      const lead = leadOf(ranked.map(({ logit }) => logit));
      tops.push({ sample, group, features: [{ ...best.features, lead }], labels: [best.label] });
    }
  }
  const gate = new Regression(tops, gateInputsOf, ({ labels, sample }, logits) =>
    logLoss(labels, logits, [sample.kind === 'typed' ? TYPED_WEIGHT : 1]),
  );
  for (const group of groups) {
    const logitOf = gate.without(group);
    for (const { sample, features } of tops.filter((top) => top.group === group))
      sample.probability = 1 / (1 + Math.exp(-logitOf(features[0])));
  }
  let hundredths = 1;
  while (['written', 'typed'].some((kind) => ratesOf(samples, kind, hundredths / 100).noise > NOISE)) hundredths++;
  return { threshold: hundredths / 100, gate: gate.coefficients(), order: order.coefficients() };
}

const rate = (values) => Number(mean(values.map(Number)).toFixed(3));

function ratesOf(samples, kind, threshold) {
  const prompts = samples.filter((sample) => sample.kind === kind && sample.purpose === 'hook');
  const shareOf = (hasAnswer, label) =>
    rate(
      prompts
        .filter((each) => each.hasAnswer === hasAnswer)
        .map(({ probability, ranked }) => probability >= threshold && ranked[0] === label),
    );
  return {
    prompts: prompts.length,
    right: shareOf(true, 'relevant'),
    wrong: shareOf(true, 'wrong'),
    noise: shareOf(false, 'wrong'),
  };
}

function scoresOf(samples, threshold) {
  const mrrOf = (some) => {
    const searches = some.filter(({ purpose, hasAnswer }) => purpose === 'search' && hasAnswer);
    return rate(searches.map(({ ranked }) => 1 / (ranked.slice(0, 10).indexOf('relevant') + 1 || Infinity)));
  };
  const byGroup = [...new Set(samples.map(({ group }) => group))].map((group) => {
    const own = samples.filter((sample) => sample.group === group);
    return [group, { ...ratesOf(own, 'written', threshold), mrr10: mrrOf(own) }];
  });
  return {
    ...Object.fromEntries(byGroup),
    written: { ...ratesOf(samples, 'written', threshold), mrr10: mrrOf(samples) },
    small: ratesOf(samples, 'small', threshold),
    typed: ratesOf(samples, 'typed', threshold),
  };
}

void main();
