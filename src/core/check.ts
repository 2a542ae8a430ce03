/** One thing that `check` has to say about a suite. */
export interface CheckFinding {
  /** A stable name in kebab case, such as `idle-agent-passes`. */
  rule: string;
  /** A `fault` is a task that cannot be graded rightly, and fails the check. Advice does not. */
  level: "fault" | "advice";
  /** What is wrong, and what to do. */
  message: string;
  task?: string;
  file?: string;
  line?: number;
}

/** Something that too few tasks cover. */
export interface Gap {
  /** For `make-up` the name is `typical`, `edge` or `out-of-scope`; for `tool` and `fault` it is a tool's. */
  of: "make-up" | "intent" | "language" | "tool" | "fault";
  name: string;
  /** How many tasks would close it. */
  missing: number;
}

export interface Coverage {
  tasks: number;
  synthetic: number;
  /** Each counts tasks by name. Those that have none are left out. */
  makeUp: Record<string, number>;
  intents: Record<string, number>;
  languages: Record<string, number>;
  tools: Record<string, number>;
  faults: Record<string, number>;
  gaps: Gap[];
}

export interface MutantCounts {
  caught: number;
  survived: number;
  /** No grader that ran failed them, but a judge or a grader that needs a real trial might. */
  undecided: number;
  /** They leave the outcome as it was, and are not among `mutants`. */
  harmless: number;
}

export interface Mutation extends MutantCounts {
  /** Tasks that had a passing trial with a write. */
  tasks: number;
  /** Those of them whose trial was a stored one. */
  fromStore: number;
  /** Those that change the outcome. */
  mutants: number;
  /** Caught, of `mutants`; null if there were none. */
  share: number | null;
}

export interface CheckResult {
  suite: string;
  file?: string;
  /** `block` if any finding is a fault. */
  verdict: "pass" | "block";
  tasks: number;
  /** Faults first. */
  findings: CheckFinding[];
  mutation: Mutation;
  coverage: Coverage;
}

export interface CheckOptions {
  /** Where earlier runs are. It is only read. Default: `TRIALGATE_STORE`, or else `.trialgate`. */
  store?: string;
}
