import type { Interruption, TrialSummary } from "../core/trial.js";
import type { AskJudge } from "../graders/hearing.js";
import type { Scene } from "../judges/material.js";
import type { Bench } from "./bench.js";
import type { Suite } from "./suite.js";

/** A suite's way to its judges. Their code loads when the first is found, which may be inside a user's grader. */
export class SuiteJudges {
  private loading: Promise<Bench> | undefined;
  private bench: Bench | undefined;
  private isValid = false;

  constructor(
    private readonly suite: Suite,
    private readonly timeoutMs: number,
    private readonly file: string | undefined,
  ) {}

  load(): Promise<Bench> {
    this.loading ??= import("./bench.js").then(({ Bench }) => {
      this.bench = new Bench(this.suite.options, this.timeoutMs, this.file);
      return this.bench;
    });
    return this.loading;
  }

  /** Throws a SetupError if a judge's model has no key. */
  validate(): void {
    if (!this.isValid) this.bench?.validate();
    this.isValid = true;
  }

  about(scene: Scene): AskJudge {
    return async (spec, input, asker) => {
      const bench = await this.load();
      await bench.open(spec, this.suite.baseDir);
      return bench.rule(spec, input, asker, scene);
    };
  }

  /** The outage, if the trial is unscored because a judge's server asked for a longer wait than a run sits out. */
  haltFor({ grades }: TrialSummary): Interruption | undefined {
    return (
      grades.map(({ grader, status }) => status === "error" && this.bench?.halts.get(grader)).find(Boolean) || undefined
    );
  }

  /** Aborts the requests that are in flight. */
  stop(): void {
    this.bench?.stop();
  }
}
