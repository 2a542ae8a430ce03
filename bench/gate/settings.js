import { RATES } from "./agents.js";

const { beta, equal, mixed, uniform } = RATES;

/** The first two resemble τ-bench's airline and retail domains. `target` is the most trials that we accept. */
export const SUITES = [
  [50, 0.42, 1.47, 0.1, 115],
  [115, 0.61, 1.1, 0.07, 195],
  [40, 0.9, 1.5, 0.08, 95],
  [200, 0.96, 2.5, 0.03, 275],
  [300, 0.85, 1.2, 0.03, 535],
].map(([tasks, level, k, drop, target]) => ({
  name: `${tasks} tasks, mean ${level}`,
  tasks,
  rate: beta(level, k),
  policy: { drop, falseBlock: 0.05 },
  target,
}));

const [airline, retail] = SUITES;
const each = (change, suites = SUITES) => suites.map((suite) => ({ ...suite, ...change(suite) }));
const own = (name, tasks, rate, more) => ({ name, tasks, rate, policy: {}, ...more });
const ALL_RULES = { maxCostIncrease: 0.25, maxDrops: { "grader:outcome": 0.1 } };

export const WITH_RULES = each(({ policy }) => ({ tags: 8, costs: true, policy: { ...policy, ...ALL_RULES } }));

/** The promise must hold in each of these. Without a `drop`, the agent falls by the smallest that the gate resolves. */
export const PROMISED = {
  "false-block": ["falseBlock 2%", each(({ policy }) => ({ policy: { drop: policy.drop } }))],
  defaults: ["All defaults", each(() => ({ policy: {} }))],
  rules: ["8 tags, a cost rule and a grader's largest drop", WITH_RULES],
  flight: ["32 trials in flight, failures ending first", each(() => ({ inFlight: 32 }), [airline, retail])],
  short: [
    "Short and uneven baselines, all defaults",
    [
      ...[5, 3].flatMap((baselineTrials) =>
        each(({ name }) => ({ name: `${name}, baseline of ${baselineTrials}`, baselineTrials, policy: {} })),
      ),
      { ...retail, name: `${retail.name}, baseline of 1`, baselineTrials: 1, policy: {} },
      { ...airline, name: `${airline.name}, baseline of 3 to 20`, baselineTrials: [3, 20], policy: {} },
    ],
  ],
  rates: [
    "Other sizes and rates, all defaults",
    [
      own("20 tasks, mean 0.7", 20, beta(0.7, 1.2)),
      own("2,000 tasks, mean 0.8", 2000, beta(0.8, 1.2)),
      own("60 tasks, all at 0.7", 60, equal(0.7)),
      own("60 tasks, all at 0.95", 60, equal(0.95)),
      own("70 tasks, uniform from 0 to 1", 70, uniform(0, 1)),
      own("70 tasks, at 0.35 or 0.9", 70, mixed(0.4, equal(0.35), equal(0.9))),
      own("90 tasks, mean 0.3", 90, beta(0.3, 0.6)),
      own("45 tasks, mean 0.75, k 6", 45, beta(0.75, 6)),
      own("5 tasks that always pass", 5, equal(1)),
      own("30 tasks that always pass or fail", 30, mixed(0.85, equal(1), equal(0))),
    ],
  ],
  strict: [
    "Must-pass tasks, and steady tasks with one baseline trial",
    [
      own("5 tasks that always pass, 1 must-pass", 5, equal(1), { mustPass: 1 }),
      own("30 tasks, mean 0.8, 10 must-pass", 30, beta(0.8, 1), { mustPass: 10 }),
      own("36 steady tasks, baseline of 1", 36, mixed(0.7, equal(1), equal(0)), { baselineTrials: 1 }),
    ],
  ],
  policies: [
    "Other policies and budgets",
    [
      { ...airline, name: `${airline.name}, falseBlock 10%, power 80%`, policy: { falseBlock: 0.1, power: 0.8 } },
      { ...airline, name: `${airline.name}, falseBlock 5%, power 95%`, policy: { falseBlock: 0.05, power: 0.95 } },
      { ...airline, name: `${airline.name}, budget of 3`, budget: 3, policy: {} },
      { ...airline, name: `${airline.name}, fixed 4 trials (compare)`, budget: 4, fixed: true, policy: {} },
      { ...retail, name: `${retail.name}, 1 trial in both runs`, budget: 1, baselineTrials: 1, policy: {} },
    ],
  ],
};

/** One run in five has 30 trials in a row with their log-odds down by 1. */
function badHour(random) {
  const start = random.uniform() < 0.2 ? 100 * random.uniform() : Infinity;
  return (position) => (position >= start && position < start + 30 ? -1 : 0);
}

/** Each run, the baseline too, has its own shift in log-odds. */
const goodAndBadDays = (spread) => (random) => {
  const shift = spread * random.normal();
  return () => shift;
};

/** Outside the assumptions, and measured to show what happens there. */
export const NOT_PROMISED = [
  { ...retail, name: "1% of trials not scored", errorRate: 0.01 },
  { ...retail, name: "3% of trials not scored", errorRate: 0.03 },
  { ...retail, name: "A bad hour in one run of five", mood: badHour },
  { ...retail, name: "Log-odds vary by 0.1 between runs", mood: goodAndBadDays(0.1) },
  { ...retail, name: "Log-odds vary by 0.3 between runs", mood: goodAndBadDays(0.3) },
  { ...airline, name: "50 tasks, a cost limit of 10%, within noise", costs: true, policy: { maxCostIncrease: 0.1 } },
  own("60 tasks at 0.06 or 1, baseline of 3", 60, mixed(0.7, equal(0.06), equal(1)), { baselineTrials: 3 }),
];
