import { createHash } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import { SetupError } from "../core/errors.js";
import type { Grade } from "../core/grade.js";
import type { Run } from "../core/run.js";
import type { Transcript } from "../core/transcript.js";
import { isAgentsFault, type Trial, trialId } from "../core/trial.js";

/** What a benchmark's reader takes from its result file. */
export interface BenchmarkResults {
  benchmark: string;
  domain: string;
  /** By task id, all that the task is graded on and none of its wording. */
  criteria: Map<string, unknown>;
  trials: BenchmarkTrial[];
}

export interface BenchmarkTrial
  extends Pick<Trial, "task" | "transcript" | "usage" | "costUsd" | "latencyMs">,
    Pick<Trial, "interruption" | "termination" | "model"> {
  /** Without one, a task's trials count up in the order of the file. */
  index?: number | null;
  /** Null if the benchmark did not score the trial. */
  reward: number | null;
  /** The checks that the reward was made of. They explain it, and decide nothing. */
  parts: Grade[];
}

/** The benchmarks allow this much rounding in a full reward. */
const FULL_REWARD = 1 - 1e-6;

/** Turns results into a run whose id depends on their content alone, so that a second import adds nothing. */
export function benchmarkRun(results: BenchmarkResults, file: string): { run: Run; trials: Trial[] } {
  const { benchmark, domain } = results;
  const trials = numbered(results.trials, file);
  const tasks = [...results.criteria].map(([id, criteria]) => ({
    id,
    fingerprint: hash([benchmark, domain, criteria]),
    kind: "regression" as const,
    mustPass: false,
    tags: [],
  }));
  const run: Run = {
    id: `import-${hash([tasks, trials])}`,
    kind: "import",
    createdAt: new Date().toISOString(),
    suite: domain,
    source: file,
    seed: null,
    trialsPerTask: null,
    tasks,
    fingerprints: { fixture: hash([benchmark, domain]), graders: { reward: hash(benchmark) }, invariants: {} },
    policy: {},
  };
  return { run, trials };
}

/** A check that the benchmark recorded, given the reasons why it was not met. */
export function recordedCheck(grader: string, misses: string[]): Grade {
  if (misses.length === 0) return { grader, status: "pass", score: 1 };
  return { grader, status: "fail", score: 0, reason: misses.join(" ") };
}

function numbered(recorded: BenchmarkTrial[], file: string): Trial[] {
  if (recorded.length === 0) {
    throw new SetupError({ file, message: "The file holds no trials.", remedy: "Use the file of a finished run." });
  }
  const counts = new Map<string, number>();
  const seen = new Set<string>();
  return recorded.map((result) => {
    const earlier = counts.get(result.task) ?? 0;
    counts.set(result.task, earlier + 1);
    const trial = trialOf(result, result.index ?? earlier);
    if (seen.has(trialId(trial))) {
      const message = `Trial ${trial.index} of task "${trial.task}" is recorded twice.`;
      throw new SetupError({ file, message, remedy: "Keep each run of the benchmark in a file of its own." });
    }
    seen.add(trialId(trial));
    return trial;
  });
}

function trialOf({ reward, parts, ...recorded }: BenchmarkTrial, index: number): Trial {
  const { interruption, transcript } = recorded;
  const scored = reward !== null && (!interruption || isAgentsFault(interruption));
  const grade = scored ? rewardGrade(reward) : NO_REWARD;
  const failed = interruption ? isAgentsFault(interruption) : grade.status === "fail";
  return {
    ...recorded,
    index,
    status: failed ? "failed" : scored ? "passed" : "errored",
    grades: [grade, ...parts],
    toolCalls: transcript.filter(({ type }) => type === "call").length,
    seed: null,
    reply: lastReply(transcript),
    changes: [],
  };
}

const NO_REWARD: Grade = { grader: "reward", status: "unknown", score: null, reason: "The trial was not scored." };

function rewardGrade(score: number): Grade {
  if (score >= FULL_REWARD) return { grader: "reward", status: "pass", score };
  return { grader: "reward", status: "fail", score, reason: `The benchmark gave a reward of ${score}.` };
}

function lastReply(transcript: Transcript): string {
  const messages = transcript.filter((entry) => entry.type === "message");
  return messages.findLast(({ role }) => role === "assistant")?.content ?? "";
}

function hash(value: unknown): string {
  return createHash("sha256")
    .update(stringify(value) ?? "")
    .digest("hex")
    .slice(0, 12);
}
