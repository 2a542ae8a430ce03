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
