import { setMaxListeners } from "node:events";
import { relative, resolve } from "node:path";
import { isSetupError, messageOf, type PathProblem, placedAt } from "../core/errors.js";
import type { GraderInput } from "../core/grade.js";
import type { JudgeInfo, JudgeSpec, Standing } from "../core/judge.js";
import type { Interruption } from "../core/trial.js";
import type { NamedGrader } from "../graders/apply.js";
import { weightOf } from "../graders/combine.js";
import type { Ruling } from "../graders/hearing.js";
import { reaches } from "../graders/result.js";
import { type Case, caseOf, withoutAsking } from "../judges/case.js";
import { type CheckedOptions, type Instrument, instrumentOf } from "../judges/instrument.js";
import type { Scene } from "../judges/material.js";
import type { Poll, Readings } from "../judges/poll.js";
import { PollCache } from "../judges/poll-cache.js";
import { RENDERING_VERSION } from "../judges/render.js";
import { verdictOf } from "../judges/tally.js";
import { chooseModel, type Model } from "../models/model.js";
import type { ModelChoice } from "../models/options.js";
import { keepSecretsOf } from "../privacy/secrets.js";
import { fingerprint } from "./fingerprint.js";
import { checkJudgeOptions } from "./judge-schemas.js";
import { ProblemList } from "./places.js";
import type { SuiteOptions } from "./suite.js";

export type Seated = Instrument & { fingerprint: string };

const NO_MODEL = {
  path: [],
  message: "No model is named to judge this.",
  remedy: 'Add judgeModel: "openai/NAME" to the suite, or give the judge a `model`.',
};

/** One suite's judges, with their models and what they have already answered. */
export class Bench {
  /** By grader name: an outage that outlasts the run. */
  readonly halts = new Map<string, Interruption>();
  private readonly seats = new WeakMap<JudgeSpec, Seated | PathProblem[]>();
  private readonly models = new Map<ModelChoice, Model>();
  private readonly cache = new PollCache();
  private readonly stopping = new AbortController();

  constructor(
    private readonly options: Pick<SuiteOptions, "judgeModel" | "prices" | "scoring">,
    private readonly timeoutMs: number,
    private readonly file?: string,
  ) {
    setMaxListeners(0, this.stopping.signal);
  }

  /** Reads the judge's rubric file, if it names one, so that `seat` finds the dimensions. */
  async open(spec: JudgeSpec, baseDir: string): Promise<void> {
    const { rubric, ...options } = Object(spec.options);
    if (spec.kind !== "judge" || typeof rubric !== "string" || options.dimensions || this.seats.has(spec)) return;
    const { readRubric } = await import("./rubric-file.js");
    const dimensions = await readRubric(relative(".", resolve(baseDir, rubric)));
    this.seats.set(spec, this.build({ kind: spec.kind, options: { ...options, dimensions } }));
  }

  /** The judge ready for use, or what is wrong with its options. */
  seat(spec: JudgeSpec): Seated | PathProblem[] {
    const seated = this.seats.get(spec) ?? this.build(spec);
    this.seats.set(spec, seated);
    return seated;
  }

  seatOrThrow(spec: JudgeSpec, label: string): Seated {
    const seated = this.seat(spec);
    const list = new ProblemList();
    if (Array.isArray(seated)) list.add({ file: this.file, label }, seated);
    list.throwIfAny();
    return seated as Seated;
  }

  validate(): void {
    try {
      for (const model of this.models.values()) model.validate();
    } catch (error) {
      throw placedAt(error, { file: this.file, place: "a judge's model" });
    }
  }

  stop(): void {
    this.stopping.abort();
  }

  async rule(spec: JudgeSpec, input: GraderInput, asker: NamedGrader, scene: Scene): Promise<Ruling> {
    const { name, grader, invariant, judge: info } = asker;
    const seated = this.seatOrThrow(spec, `the judge inside the grader "${name}"`);
    const found = safeCaseOf(seated, input, scene);
    const isWeighed = !invariant && weightOf(name, this.options.scoring) !== undefined;
    const isBare = (grader.settings as { judge?: string } | undefined)?.judge !== undefined;
    const scoreCounts = isWeighed || !isBare;
    const answered: Poll & { reused?: true } =
      "settled" in found ? found.settled : await this.poll(seated, found.readings, scoreCounts);
    const { usage, costUsd, versions, reused, rawReply, retryAfterMs, retries } = answered;
    const dimensions = answered.dimensions.map((grade) => ({ ...grade, name: grade.name || name }));

    const judgement = verdictOf(dimensions, seated, scoreCounts);
    const standing = standingWith(info, versions);
    if (retryAfterMs && judgement.status === "error" && standing !== "advisory") {
      this.halts.set(name, { kind: "outage", message: `The judge "${name}": ${judgement.reason}`, retryAfterMs });
    }
    const identity = { fingerprint: (info ?? seated).fingerprint, standing, versions };
    return {
      judgement,
      retries,
      judged: { ...identity, dimensions, usage, costUsd, shown: found.shown, reused, rawReply },
    };
  }

  poll(seated: Seated, readings: Readings, scoreCounts: boolean): Promise<Poll> {
    const conditions = { signal: this.stopping.signal, timeoutMs: this.timeoutMs, prices: this.options.prices };
    const tieCounts = seated.kind === "pairwise" && (scoreCounts || reaches(0.5, seated.passMark));
    return this.cache.once(`${seated.fingerprint}${tieCounts}`, readings, async () =>
      (await import("../judges/poll.js")).poll(seated, readings, conditions, tieCounts),
    );
  }

  private build(spec: JudgeSpec): Seated | PathProblem[] {
    const problems = checkJudgeOptions(spec);
    if (problems.length > 0) return problems;
    const options = spec.options as CheckedOptions;
    const { model = this.options.judgeModel, panel } = options;
    if (model === undefined && !panel) return [NO_MODEL];
    try {
      const models = (panel ?? [model as ModelChoice]).map((choice) => this.modelOf(choice));
      const instrument = instrumentOf(spec.kind === "compareTrials" ? "pairwise" : spec.kind, options, models);
      const identity = { ...instrument, models: models.map((each) => each.identity), rendering: RENDERING_VERSION };
      return { ...instrument, fingerprint: fingerprint(identity) };
    } catch (error) {
      if (!isSetupError(error)) throw error;
      return error.problems.map(({ message, remedy }) => ({ path: [panel ? "panel" : "model"], message, remedy }));
    }
  }

  private modelOf(choice: ModelChoice): Model {
    const model = this.models.get(choice) ?? chooseModel(choice);
    this.models.set(choice, model);
    return model;
  }
}

/** The user's `reference` may throw, and a function may hand a judge anything. */
function safeCaseOf(seated: Seated, input: GraderInput, scene: Scene): Case {
  // The agent may have loaded a .env file since the suite was prepared.
  keepSecretsOf(process.env);
  try {
    return caseOf(seated, input, scene);
  } catch (error) {
    return {
      settled: withoutAsking(seated, "error", `What it is shown could not be put together: ${messageOf(error)}`),
    };
  }
}

function standingWith(info: JudgeInfo | undefined, versions: string[]): Standing {
  if (!info) return "uncalibrated";
  const isOtherVersion = versions.some((version) => !info.calibration?.versions.includes(version));
  return info.standing === "calibrated" && isOtherVersion ? "uncalibrated" : info.standing;
}
