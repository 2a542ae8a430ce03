export function sumOf<T>(items: readonly T[], value: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += value(item);
  return sum;
}

/** NaN for no items. */
export function meanOf<T>(items: readonly T[], value: (item: T) => number): number {
  return sumOf(items, value) / items.length;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}
