// For each candidate of a sample, a loss gives its slope and its curvature at these logits.
import { isRuledOut } from '../../src/hub/recall/features/ruled-out.ts';

const TARGETS = { relevant: 1, tolerated: 0.4, wrong: 0 };
/** The model-written sets are small, yet the only ones with many short, plain prompts, and with chatter. */
const WRITTEN_WEIGHT = 8;

export function pointwise({ labels, features, isReal }, logits) {
  const weights = features.map((each) => (isRuledOut(each) ? 0 : isReal ? 1 : WRITTEN_WEIGHT));
  return logLoss(labels, logits, weights);
}

/** It calibrates probabilities. */
export function logLoss(labels, logits, weights) {
  const probabilities = logits.map((logit) => 1 / (1 + Math.exp(-logit)));
  return {
    slopes: probabilities.map((probability, at) => weights[at] * (probability - TARGETS[labels[at]])),
    curvatures: probabilities.map((probability, at) => weights[at] * probability * (1 - probability)),
  };
}

/** The chance that a softmax over the pool picks a relevant note. Only differences within the pool count. */
export function listwise({ labels }, logits) {
  if (!labels.includes('relevant')) return undefined;
  const best = Math.max(...logits);
  const odds = logits.map((logit) => Math.exp(logit - best));
  const sharesOf = (values) => {
    const total = values.reduce((sum, value) => sum + value);
    return values.map((value) => value / total);
  };
  const [shares, wanted] = [sharesOf(odds), sharesOf(odds.map((each, at) => (labels[at] === 'relevant' ? each : 0)))];
  return { slopes: shares.map((share, at) => share - wanted[at]), curvatures: shares, isRelative: true };
}
