// What the tables of error rates do not show: hidden regressions, one reused baseline, plans and CPU time.
import { mean, SHAPES, shiftLogOdds } from "./agents.js";
import { Outcomes } from "./cell.js";
import { createRandom } from "./random.js";
import { SUITES, WITH_RULES } from "./settings.js";
import { drawSuite, freeze, gate, plan } from "./simulate.js";

export const percent = (share) => (100 * share).toFixed(1);

/** Lowers some tasks, and lets all others improve by enough to hide it. */
function hiding(rates, isHit, kept) {
  return rates.map((rate, at) => (isHit(at) ? rate * kept : shiftLogOdds(rate, 1.5)));
}

const reliableTask =
  (kept) =>
  ({ rates }) => {
    const best = rates.indexOf(Math.max(...rates));
    return { rates: hiding(rates, (at) => at === best, kept) };
  };
const firstTag =
  (kept) =>
  ({ rates }) => ({ rates: hiding(rates, (at) => at % 8 === 0, kept) });
const dearer =
  (factor) =>
  ({ costs }) => ({ costs: costs.map((cost) => cost * factor) });

const CHANGES = {
  "A reliable task falls to 0": reliableTask(0),
  "A reliable task falls to 0.1": reliableTask(0.1),
  "A tag falls to 0": firstTag(0),
  "A tag loses half its passes": firstTag(0.5),
  "Cost up 10%, limit 25%": dearer(1.1),
  "Cost up 50%, limit 25%": dearer(1.5),
  "Every task improves": ({ rates }) => ({ rates: hiding(rates, () => false) }),
};

export function hiddenRegressions({ repeats, seed }) {
  const settings = WITH_RULES.slice(0, 3);
  const columns = settings.map((setting) => {
    const random = createRandom(seed);
    const outcomes = Object.values(CHANGES).map(() => new Outcomes());
    for (let repeat = 0; repeat < repeats; repeat++) {
      const suite = drawSuite(setting, random);
      const baseline = freeze(suite, setting, random);
      Object.values(CHANGES).forEach((change, at) => {
        outcomes[at].add(gate(suite, baseline, { ...suite.agent, ...change(suite.agent) }, setting, random));
      });
    }
    return outcomes.map((outcome) => percent(outcome.mean("block")));
  });
  return [
    ["Blocked, %", ...settings.map(({ name }) => name)],
    ...Object.keys(CHANGES).map((name, at) => [name, ...columns.map((column) => column[at])]),
  ];
}

/** A tenth as many baselines as repeats, each gating 200 unchanged and 100 regressed agents. */
export function reusedBaselines({ repeats, seed }) {
  const rows = [10, 30].map((baselineTrials) => {
    const setting = { ...SUITES[0], baselineTrials, policy: { drop: SUITES[0].policy.drop } };
    const random = createRandom(seed);
    const [falseBlocks, powers] = [[], []];
    for (let drawn = 0; drawn < repeats / 10; drawn++) {
      const suite = drawSuite(setting, random);
      const baseline = freeze(suite, setting, random);
      const blocked = (rates, runs) =>
        mean(
          Array.from({ length: runs }, () =>
            Number(gate(suite, baseline, { rates }, setting, random).verdict === "block"),
          ),
        );
      falseBlocks.push(blocked(suite.agent.rates, 200));
      powers.push(blocked(SHAPES.scaled(suite.agent.rates, setting.policy.drop), 100));
    }
    const at = (values, ...shares) =>
      shares
        .map((share) => percent(values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))]))
        .join(" / ");
    return [baselineTrials, at(falseBlocks, 0.5, 0.9, 1), at(powers, 0.5, 0.1, 0)];
  });
  return [
    ["Baseline trials", "False blocks %: median / 9th decile / worst", "Power %: median / 1st decile / worst"],
    ...rows,
  ];
}

export function plansAndTime({ repeats, seed }) {
  const rows = SUITES.toReversed().map((setting) => {
    const random = createRandom(seed);
    const [planned, used, times] = [[], [], []];
    for (let repeat = 0; repeat < repeats / 2; repeat++) {
      const suite = drawSuite(setting, random);
      const baseline = freeze(suite, setting, random);
      const started = process.cpuUsage();
      used.push(gate(suite, baseline, suite.agent, setting, random).trials);
      const { user, system } = process.cpuUsage(started);
      times.push((user + system) / 1000);
      planned.push(plan(suite, baseline, setting).unchanged.trials);
    }
    return [
      setting.name,
      Math.round(mean(planned)),
      Math.round(mean(used)),
      times[0].toFixed(0),
      mean(times).toFixed(1),
    ];
  });
  return [["Suite", "Trials planned", "Trials used", "CPU ms, first run", "CPU ms, mean"], ...rows];
}
