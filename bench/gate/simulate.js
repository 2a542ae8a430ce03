// Plays simulated agents through the product's own baseline, schedule and verdict.
import { baselineOf } from "../../src/gate/baseline.ts";
import { planGate } from "../../src/gate/plan.ts";
import { resultOf } from "../../src/gate/result.ts";
import { createSchedule } from "../../src/gate/schedule.ts";
import { shiftLogOdds } from "./agents.js";

const BUDGET = 10;
const MUST_PASS_TRIALS = 3;
const NO_GRADES = [];

/**
 * A setting has `tasks`, `rate` (draws one task's) and `policy`. It may have `baselineTrials` (or a range), `budget`,
 * numbers of `tags` and `mustPass` tasks, `inFlight`, `errorRate`, `costs`, and `mood` (shifts in log-odds in a run).
 */
export function drawSuite(setting, random) {
  const tasks = Array.from({ length: setting.tasks }, (_, at) => ({
    id: String(at),
    fingerprint: "",
    kind: "regression",
    mustPass: at < (setting.mustPass ?? 0),
    tags: setting.tags ? [`tag${at % setting.tags}`] : [],
  }));
  const info = {
    suite: "bench",
    tasks,
    policy: setting.policy,
    fingerprints: { fixture: "", graders: {}, invariants: {} },
  };
  const agent = {
    rates: tasks.map(({ mustPass }) => (mustPass ? 1 : setting.rate(random))),
    costs: setting.costs && tasks.map(() => 0.5 * Math.exp(0.5 * random.normal())),
  };
  return { info, agent };
}

function header(info, kind, trialsPerTask, baseline) {
  return {
    ...info,
    id: kind,
    kind,
    createdAt: "",
    seed: null,
    trialsPerTask,
    mustPassTrials: MUST_PASS_TRIALS,
    baseline,
  };
}

function trialOf({ task, index }, agent, shift, random) {
  const rate = agent.rates[Number(task)];
  const passed = random.uniform() < (shift === 0 ? rate : shiftLogOdds(rate, shift));
  // A failure wanders, and costs half as much again. Any trial's cost varies by a factor of about two.
  const costUsd = agent.costs ? agent.costs[Number(task)] * (passed ? 1 : 1.5) * Math.exp(0.6 * random.normal()) : null;
  const grades = agent.costs
    ? [{ grader: "outcome", status: passed ? "pass" : "fail", score: Number(passed) }]
    : NO_GRADES;
  return {
    task,
    index,
    status: passed ? "passed" : "failed",
    grades,
    toolCalls: 0,
    usage: null,
    costUsd,
    latencyMs: null,
  };
}

/** Runs a schedule to its end. Failures take a third of the time of passes, so they overtake them. */
function play(run, agent, setting, random) {
  const schedule = createSchedule(run, []);
  const mood = setting.mood?.(random);
  const [trials, inFlight] = [[], []];
  for (let now = 0; ; ) {
    while (!schedule.settled && inFlight.length < (setting.inFlight ?? 1)) {
      const key = schedule.next();
      if (!key) break;
      const trial = trialOf(key, agent, mood?.(trials.length + inFlight.length) ?? 0, random);
      if (run.kind === "gate" && setting.errorRate && random.uniform() < setting.errorRate) trial.status = "errored";
      inFlight.push({
        trial,
        ends: setting.inFlight ? now - Math.log(random.uniform()) * (trial.status === "passed" ? 3 : 1) : 0,
      });
    }
    if (inFlight.length === 0) return trials;
    if (inFlight.length > 1) inFlight.sort((a, b) => b.ends - a.ends);
    const { trial, ends } = inFlight.pop();
    now = ends;
    trials.push(trial);
    schedule.record(trial);
  }
}

export function freeze({ info, agent }, setting, random) {
  const [fewest, most = fewest] = [setting.baselineTrials ?? 10].flat();
  const run = header(info, "baseline", most);
  const trials = play(run, agent, { mood: setting.mood }, random);
  if (fewest === most) return baselineOf(run, trials);
  const kept = info.tasks.map(() => fewest + Math.floor(random.uniform() * (most - fewest + 1)));
  return baselineOf(
    { ...run, trialsPerTask: null },
    trials.filter(({ task, index }) => index < kept[Number(task)]),
  );
}

export function plan({ info }, baseline, setting) {
  return planGate(info, baseline, {
    trialsPerTask: setting.budget ?? BUDGET,
    mustPassTrials: MUST_PASS_TRIALS,
    concurrency: 1,
  });
}

/** With `fixed`, a run of the whole budget that is compared with the baseline at its end. */
export function gate({ info }, baseline, agent, setting, random) {
  const run = header(info, setting.fixed ? "run" : "gate", setting.budget ?? BUDGET, baseline);
  return resultOf(run, play(run, agent, setting, random));
}
