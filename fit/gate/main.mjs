// Fits the coefficients and thresholds of src/hub/recall/fitted/fitted.json, and prints how each repository fares when it is
// left out of the fit.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { gateInputsOf, orderInputsOf } from '../../src/hub/recall/fitted/inputs.ts';
import { isRuledOut } from '../../src/hub/recall/features/ruled-out.ts';
import { cachedModel } from './cached-model.mjs';
import { listwise, pointwise } from './losses.mjs';
import { Regression } from './regression.mjs';
import { meanVectorOf, samplesOf } from './samples.mjs';
import { scoresOf, thresholdFor } from './scores.mjs';

/** Of real prompts that need no note, the share that may get a wrong one. Words alone need more room to reach as far. */
const NOISE = { words: 0.28, meaning: 0.185 };
const OUTPUT = join(__dirname, '../../src/hub/recall/fitted/fitted.json');

async function main() {
  const { values, positionals } = parseArgs({
    options: { models: { type: 'string' }, real: { type: 'string', multiple: true }, reuse: { type: 'boolean' } },
    allowPositionals: true,
  });
  if (!values.models || !values.real) throw new Error('Give --models and --real. See fit/README.md.');
  const model = cachedModel(values.models, join(__dirname, 'vectors.bin'));
  const samples = [];
  for (const folder of [...values.real, ...positionals]) {
    const file = join(__dirname, `${basename(folder)}.samples`);
    const isReal = values.real.includes(folder);
    if (!values.reuse || !existsSync(file)) writeFileSync(file, serialize(await samplesOf(folder, model)));
    for (const sample of deserialize(readFileSync(file))) samples.push({ ...sample, isReal });
  }

  const fitted = {};
  for (const mode of ['words', 'meaning']) {
    const own = samples.filter((sample) => sample.mode === mode);
    fitted[mode] = fitMode(own, NOISE[mode]);
    console.log(
      `\nBy ${mode}, at the thresholds ${JSON.stringify(fitted[mode].thresholds)}; each store left out of its fit:`,
    );
    console.table(scoresOf(own, fitted[mode].thresholds));
  }
  const meanVector = (await meanVectorOf(values.real, model)).map((value) => Number(value.toFixed(3)));
  writeFileSync(OUTPUT, `${JSON.stringify({ ...fitted, meanVector }, null, 2)}\n`);
}

/** Also gives each sample `logits` and `probabilities`, from fits without its group. */
function fitMode(samples, noise) {
  const order = new Regression(
    samples.filter(({ isTiny }) => !isTiny),
    orderInputsOf,
    listwise,
  );
  const gate = new Regression(
    samples.filter(({ isGated }) => isGated),
    gateInputsOf,
    pointwise,
  );
  for (const group of new Set(samples.map((sample) => sample.group))) {
    const [byOrder, byGate] = [order.without(group), gate.without(group)];
    for (const sample of samples.filter((each) => each.group === group)) {
      sample.logits = sample.features.map(byOrder);
      sample.probabilities = sample.features.map((features) =>
        isRuledOut(features) ? 0 : 1 / (1 + Math.exp(-byGate(features))),
      );
    }
  }
  const real = samples.filter(({ isReal, isTiny }) => isReal && !isTiny);
  const thresholdWhere = (hasCues) =>
    thresholdFor(
      real.filter((sample) => sample.hasCues === hasCues),
      noise,
    );
  return {
    thresholds: { plain: thresholdWhere(false), withCues: thresholdWhere(true) },
    gate: gate.coefficients(),
    order: order.coefficients(),
  };
}

void main();
