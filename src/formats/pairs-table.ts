import { type Problem, SetupError } from "../core/errors.js";
import { addTo } from "../core/groups.js";
import type { PairRow } from "../core/labels.js";
import { refuseAny, scoreIn, textIn } from "./label-cells.js";
import { readTable, requireColumns } from "./table.js";

const SIDES = ["human", "judge"] as const;
const MAX_GROUPS = 1000;

/** The rows of a table with the columns `human` and `judge`, grouped by another column. */
export async function readPairs(file: string, by?: string): Promise<Map<string, PairRow[]>> {
  const columns = by === undefined ? SIDES : [by, ...SIDES];
  const table = await readTable(file, columns);
  requireColumns(table, columns, file);
  const problems: Problem[] = [];
  const groups = new Map<string, PairRow[]>();
  for (const row of table.rows) {
    const [human = null, judge = null] = SIDES.map((side) => scoreIn(row, side, file, problems));
    const name = by === undefined ? "all" : textIn(row, by).normalize("NFC");
    if (name !== "") addTo(groups, name, { line: row.line, human, judge });
    else if (human !== null || judge !== null) {
      problems.push({
        file,
        line: row.line,
        message: `The column "${by}" is empty.`,
        remedy: "Name this row's group.",
      });
    }
  }
  refuseAny(problems);
  if (groups.size === 0 || groups.size > MAX_GROUPS) {
    const message = `The column "${by}" has ${groups.size} different values, and may have from 1 to ${MAX_GROUPS}.`;
    throw new SetupError({ file, message, remedy: "Group by another column." });
  }
  refuseAny([...groups.values()].flatMap((rows) => offScale(rows, file)));
  return groups;
}

/** A number outside 0 to 1 is a slip, or the columns' scales differ, unless both have such numbers. */
function offScale(rows: PairRow[], file: string): Problem[] {
  const outside = SIDES.map((side) => rows.filter((row) => (row[side] ?? 0) < 0 || (row[side] ?? 0) > 1));
  if (outside.every(({ length }) => length > 0)) return [];
  return SIDES.flatMap((side, at) =>
    (outside[at] ?? []).slice(0, 3).map((row) => ({
      file,
      line: row.line,
      message: `${row[side]} in the column "${side}" is not from 0 to 1, as all in the other column are.`,
      remedy: "Correct it, or give both columns the same scale.",
    })),
  );
}
