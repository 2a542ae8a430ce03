// Wald's sequential test of a pass rate of 95% against one of 80%. Unlike an interval, it stays valid when it is
// asked again after every run: a task that passes 80% or less ever clears it with a chance of at most 5%.
const [GOOD, POOR, RISK] = [0.95, 0.8, 0.05];
const PASS = Math.log(GOOD / POOR);
const MISS = Math.log((1 - GOOD) / (1 - POOR));
const BAR = Math.log(1 / RISK);

/** How many more passes in a row would show the task to be reliable; 0 if it is. `outcomes` are oldest first. */
export function passesLacking(outcomes: readonly boolean[]): number {
  let weight = 0;
  let worstOfLatest = 0;
  for (const passed of outcomes.toReversed()) {
    weight += passed ? PASS : MISS;
    worstOfLatest = Math.min(worstOfLatest, weight);
  }
  // A long good record must not outweigh a task that has lately begun to fail.
  return Math.max(0, Math.ceil((BAR - weight) / PASS), Math.ceil((-BAR - worstOfLatest) / PASS));
}
