import { munkres } from "munkres";

export const NONE = -1;
const SHORT_SEARCH = 32;

/** Pairs rows with columns one to one. Rows give way to each other, so no pairing has more (augmenting paths). */
export class Matching {
  readonly columnOf: number[] = [];
  readonly rowOf: number[] = [];
  size = 0;
  /** For each column or list of them reached, the row it was reached from. A failed search stays fruitless, so it is kept. */
  private reached: Map<number | number[], number> | undefined;
  private searched: Map<number[], number> | undefined;

  /** `options` lists the columns that each row accepts. */
  constructor(
    private readonly options: number[][],
    columns: number,
  ) {
    for (let row = 0; row < options.length; row++) this.columnOf.push(NONE);
    for (let column = 0; column < columns; column++) this.rowOf.push(NONE);
  }

  static largest(options: number[][], columns: number): Matching {
    const matching = new Matching(options, columns);
    for (let row = 0; row < options.length; row++) matching.add(row);
    return matching;
  }

  /** Lets a row accept one more column. */
  offer(row: number, column: number): void {
    this.options[row]?.push(column);
    this.reached = undefined;
  }

  /** Finds a column for the row, if need be by moving other rows. */
  add(row: number): boolean {
    if (this.columnOf[row] !== NONE) return true;
    const queue = [row];
    for (const current of queue) {
      const options = this.options[current] as number[];
      const free = this.firstFree(options);
      if (free !== undefined) {
        this.shift(current, free);
        return true;
      }
      this.reached ??= new Map();
      if (this.reached.has(options)) continue;
      this.reached.set(options, current);
      for (const column of options) {
        if (this.reached.has(column)) continue;
        this.reached.set(column, current);
        queue.push(this.rowOf[column] as number);
      }
    }
    return false;
  }

  /** A column that is taken stays taken, so a long list, which many rows may share, is searched from where it last was. */
  private firstFree(options: number[]): number | undefined {
    let at = this.searched?.get(options) ?? 0;
    while (at < options.length && this.rowOf[options[at] as number] !== NONE) at++;
    if (at > SHORT_SEARCH) {
      this.searched ??= new Map();
      this.searched.set(options, at);
    }
    return options[at];
  }

  private shift(lastRow: number, freeColumn: number): void {
    for (let row = lastRow, column = freeColumn; column !== NONE; ) {
      const given = this.columnOf[row] as number;
      this.columnOf[row] = column;
      this.rowOf[column] = row;
      column = given;
      row = this.reached?.get(given) ?? NONE;
    }
    this.size++;
    this.reached = undefined;
  }
}

/** The one-to-one pairs of rows and columns with the greatest total weight. */
export function heaviestPairs(
  rows: number[],
  columns: number[],
  weight: (row: number, column: number) => number,
): [row: number, column: number][] {
  if (rows.length === 0 || columns.length === 0) return [];
  if (rows.length === 1 && columns.length === 1) return [[rows[0] as number, columns[0] as number]];
  const costs = rows.map((row) => columns.map((column) => -weight(row, column)));
  return munkres(costs).map(([row, column]) => [rows[row] as number, columns[column] as number]);
}

/** The greatest total weight of pairs that keep the order of both lists (weighted longest common subsequence). */
export function heaviestInOrder(
  rows: number[],
  columns: number[],
  weight: (row: number, column: number) => number,
): number {
  const best = [0, ...columns.map(() => 0)];
  for (const row of rows) {
    let diagonal = 0;
    for (let at = 0; at < columns.length; at++) {
      const above = best[at + 1] as number;
      best[at + 1] = Math.max(above, best[at] as number, diagonal + weight(row, columns[at] as number));
      diagonal = above;
    }
  }
  return best[columns.length] as number;
}
