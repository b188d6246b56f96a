// Logistic regression with a ridge penalty, by dual coordinate ascent, which suits thousands of sparse inputs.
const PASSES = 40;

/** A row has `columns` and their `values`, a `target` from 0 to 1, and a `weight`. Rows should be in no order. */
export function fitWeights(rows, width) {
  const [weights, duals] = [new Float64Array(width), new Float64Array(rows.length)];
  const squares = rows.map(({ values }) => values.reduce((sum, value) => sum + value * value, 0));
  for (let pass = 0; pass < PASSES; pass++)
    for (const [row, { columns, values, target, weight }] of rows.entries()) {
      let logit = 0;
      for (let at = 0; at < columns.length; at++) logit += weights[columns[at]] * values[at];
      const step = (weight * (target - 1 / (1 + Math.exp(-logit))) - duals[row]) / (1 + (weight * squares[row]) / 4);
      duals[row] += step;
      for (let at = 0; at < columns.length; at++) weights[columns[at]] += step * values[at];
    }
  return weights;
}
