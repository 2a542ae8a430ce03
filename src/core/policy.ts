/** The `gate` option of a suite, as the user wrote it. */
export interface Policy {
  /** The fall in pass rate that must be caught. Default: the smallest that the suite can resolve. */
  drop?: number;
  /** How often an agent that is no worse may be blocked. Default: 0.02. */
  falseBlock?: number;
  /** How often a fall of `drop` must be blocked. Default: 0.9. */
  power?: number;
}
