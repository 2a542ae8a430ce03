export interface Usage {
  /** Includes cache reads and writes. */
  inputTokens: number;
  /** Includes reasoning. */
  outputTokens: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
  reasoningTokens?: number;
}

/** Null means unknown. */
export interface Spent {
  usage: Usage | null;
  costUsd: number | null;
}

/** US dollars for a million tokens. Cached tokens cost the input price unless they have their own. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** The counts that are part of the input or output, and that not every provider gives. */
export const USAGE_PARTS = ["cacheReadTokens", "cacheWriteTokens", "reasoningTokens"] as const;

export function addUsage(a: Usage, b: Usage): Usage {
  const sum: Usage = { inputTokens: a.inputTokens + b.inputTokens, outputTokens: a.outputTokens + b.outputTokens };
  for (const part of USAGE_PARTS) {
    if (a[part] !== undefined || b[part] !== undefined) sum[part] = (a[part] ?? 0) + (b[part] ?? 0);
  }
  return sum;
}

export function totalTokens(usage: Usage): number {
  return usage.inputTokens + usage.outputTokens;
}

export function cachedTokens({ cacheReadTokens = 0, cacheWriteTokens = 0 }: Usage): number {
  return cacheReadTokens + cacheWriteTokens;
}
