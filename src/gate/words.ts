const MAX_NAMED = 5;

/** 0.125 becomes `12.5%`. */
export function percent(share: number): string {
  return `${rounded(share * 100)}%`;
}

/** A difference between two shares: 0.05 becomes `5 points`. */
export function points(difference: number): string {
  return count(rounded(difference * 100), "point");
}

export function dollars(amount: number): string {
  return `$${amount >= 1 || amount === 0 ? amount.toFixed(2) : Number(amount.toPrecision(3))}`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The first few names in quotes, and how many more there are. */
export function named(names: readonly string[]): string {
  const shown = names.slice(0, MAX_NAMED).map((name) => `"${name}"`);
  return `${shown.join(", ")}${names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : ""}`;
}

function rounded(value: number): number {
  return Number(Math.abs(value) < 1 ? value.toPrecision(2) : value.toFixed(1));
}
