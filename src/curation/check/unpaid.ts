import type { GradeDetails, Grader, GraderInput } from "../../core/grade.js";
import { own } from "../../core/json.js";
import { isPromise } from "../../core/promises.js";
import type { NamedGrader } from "../../graders/apply.js";
import { HEARING, type Hearing } from "../../graders/hearing.js";
import type { UnpaidHearing } from "../../judges/similar-to.js";

/** What a grader turned to in one trial, and so what its grade can depend on. */
export interface Use {
  model?: true;
  /** Here and below: how often it read that part of its input. */
  calls?: number;
  state?: number;
  /** It holds both words and calls. */
  transcript?: number;
  reply?: number;
}

const USES = {
  calls: "calls",
  before: "state",
  after: "state",
  transcript: "transcript",
  reply: "reply",
  context: "reply",
} as const;

const UNASKED: GradeDetails = { status: "unknown", reason: "It needs a model." };

/** The same grader, except that it gives `unknown` where it would ask a model. It notes its use in `uses`. */
export function unpaid({ name, grader, invariant }: NamedGrader, uses: Map<string, Use>): NamedGrader {
  const watched = (input: GraderInput): ReturnType<Grader> => {
    const use: Use = {};
    uses.set(name, use);
    const ask = async (): Promise<GradeDetails> => {
      use.model = true;
      return UNASKED;
    };
    if (grader.judge) return ask();

    const seen = new Proxy(
      { ...input, [HEARING]: { ask, forgo: ask } satisfies UnpaidHearing & Pick<Hearing, "ask"> },
      {
        get(target, key): unknown {
          const part = own(USES, String(key));
          if (part) use[part] = (use[part] ?? 0) + 1;
          return Reflect.get(target, key);
        },
      },
    );
    // Whatever a user's grader makes of a judge that was not asked, it is no verdict.
    const result = grader(seen);
    if (!isPromise(result)) return use.model ? UNASKED : result;
    return Promise.resolve(result).then(
      (given) => (use.model ? UNASKED : given),
      (error) => (use.model ? UNASKED : Promise.reject(error)),
    );
  };
  return { name, invariant, grader: Object.assign(watched, { settings: grader.settings }) };
}
