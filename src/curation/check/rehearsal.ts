import { messageOf } from "../../core/errors.js";
import type { Grade } from "../../core/grade.js";
import type { Json } from "../../core/json.js";
import { withDeadline } from "../../core/promises.js";
import type { Transcript } from "../../core/transcript.js";
import type { TrialStatus } from "../../core/trial.js";
import type { WorldRequest } from "../../environments/environment.js";
import { combineGrades } from "../../graders/combine.js";
import type { Attempt } from "../../runner/attempt.js";
import { gradeAttempt } from "../../runner/grade-attempt.js";
import { inWorld, type Played } from "../../runner/in-world.js";
import { replay } from "../../runner/replay.js";
import { UNWATCHED, type Watcher } from "../../runner/watcher.js";
import type { PreparedSuite, PreparedTask } from "../../suites/prepared.js";
import type { KeptReference } from "../../suites/reference.js";
import { type Use, unpaid } from "./unpaid.js";

/** What an agent says and calls. The world gives the answers. */
export type Script = Pick<Attempt, "transcript" | "reply" | "context">;

export interface Graded {
  status: TrialStatus;
  /** A grader that needs a model has given `unknown`. */
  grades: Grade[];
  /** By name, for all graders but those of `expect`. */
  uses: Map<string, Use>;
}

/** How the process that hosts a check follows it, and stops it. */
export interface Supervisor {
  watcher: Watcher;
  isStopped(): boolean;
}

export const UNSUPERVISED: Supervisor = { watcher: UNWATCHED, isStopped: () => false };

/** Plays and grades scripts for one task with the code of a real trial, but asks no model. */
export class Rehearsal {
  readonly suite: PreparedSuite;
  readonly request: WorldRequest;
  private readonly kept: KeptReference = {};

  constructor(
    suite: PreparedSuite,
    readonly prepared: PreparedTask,
    private readonly supervisor: Supervisor = UNSUPERVISED,
  ) {
    // A script takes no time or tokens, and says nothing of which calls an agent would make in one step.
    this.suite = { ...suite, limits: { toolCalls: suite.limits.toolCalls } };
    const { id, state } = prepared.task;
    this.request = { changes: state as Json | undefined, trial: { task: id, index: 0, seed: 0 } };
  }

  /** Whether made-up calls may run: not on a server that others share, nor in place of an agent's own tools. */
  get runsCalls(): boolean {
    return !this.suite.fixture.isShared && !this.suite.outline.info.ownTools && !this.prepared.task.step;
  }

  /** `known` is how the script begins, with the answers that it got before. Those calls do not run again. */
  async play({ transcript, reply, context }: Script, known: Transcript = []): Promise<Played> {
    const { suite, prepared, request, supervisor } = this;
    if (supervisor.isStopped()) throw new Error("The check was stopped.");
    const steps = (prepared.task.step ? transcript : oneByOne(transcript)).map((entry, at) =>
      at < known.length && entry.type === "call" ? { ...entry, selfReported: true as const } : entry,
    );
    const recording = { transcript: steps, reply, context, usage: null, costUsd: null, latencyMs: null };
    const played = await inWorld(suite, request, supervisor.watcher, (world) =>
      withDeadline(
        replay(recording, prepared, world, request.trial, suite.limits),
        suite.outline.timeouts.harnessMs,
      ).catch((error) => ({
        ...recording,
        interruption: { kind: "broken" as const, message: `A tool did not answer: ${messageOf(error)}` },
      })),
    );
    played.attempt.transcript.splice(0, known.length, ...known);
    // Where no two starts are alike, end states could not be compared.
    request.like ??= played.states?.before;
    return played;
  }

  async grade(played: Played): Promise<Graded> {
    const uses = new Map<string, Use>();
    const graders = this.prepared.graders
      .filter(({ judge }) => judge?.standing !== "advisory")
      .map((named) => unpaid(named, uses));
    const prepared = { ...this.prepared, graders, kept: this.kept };
    const { status, grades } = await gradeAttempt(this.suite, prepared, this.request, played);
    // Under a threshold, the other graders may earn enough whatever a judge says.
    const atWorst = grades.map(
      (grade): Grade => (uses.get(grade.grader)?.model ? { ...grade, status: "fail", score: 0 } : grade),
    );
    const passesAnyway = !played.attempt.interruption && combineGrades(atWorst, this.suite.scoring).status === "passed";
    return { status: passesAnyway ? "passed" : status, grades, uses };
  }

  /** The trial's status if these graders had not been able to tell. */
  statusWithout(names: ReadonlySet<string>, { grades }: Graded): TrialStatus {
    const told = grades.map(
      (grade): Grade => (names.has(grade.grader) ? { ...grade, status: "unknown", score: null } : grade),
    );
    return combineGrades(told, this.suite.scoring).status;
  }
}

function oneByOne(transcript: Transcript): Transcript {
  let step = 0;
  return transcript.map((entry) =>
    entry.type === "call" && !entry.given ? { ...entry, step: ++step, endStep: undefined } : entry,
  );
}
