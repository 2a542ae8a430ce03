/** The `replay` option of a suite. */
export interface ReplayOptions {
  /** What may differ from the recorded request: text that a pattern matches, and fields and query parameters by name. */
  ignore?: (string | RegExp)[];
  /** Hosts, as `HOST` or `HOST:PORT`, whose traffic is neither recorded nor replayed. */
  live?: string[];
}
