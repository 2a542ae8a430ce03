import { type Problem, SetupError } from "../core/errors.js";
import { preview } from "../core/json.js";
import type { LabelledBy, LabelRow } from "../core/labels.js";
import { refuseAny, scoreIn, textIn } from "./label-cells.js";
import { readTable, requireColumns } from "./table.js";

const COLUMNS = ["id", "task", "index", "run", "judge", "dimension", "label", "human", "labelledBy"];
const LABELLERS = new Map<string, LabelledBy | undefined>([
  ["", undefined],
  ["model", "model"],
  ...["people", "person", "human"].map((word) => [word, "people"] as const),
]);

/** The rows of a sheet, or of the user's own table, that have a label. */
export async function readLabelRows(file: string): Promise<LabelRow[]> {
  const table = await readTable(file, COLUMNS);
  const has = (column: string): boolean => table.columns.includes(column);
  const labelColumn = has("human") && !has("label") ? "human" : "label";
  requireColumns(table, [...(has("task") ? ["task", "index"] : ["id"]), labelColumn], file);

  const problems: Problem[] = [];
  const rows = table.rows.flatMap((row): LabelRow | [] => {
    const { line } = row;
    const score = scoreIn(row, labelColumn, file, problems);
    if (score === null) return [];
    const given = (column: string): string | undefined => textIn(row, column) || undefined;
    const refuse = (column: string, remedy: string): void => {
      problems.push({
        file,
        line,
        message: `The column "${column}" holds ${preview(textIn(row, column), 40)}.`,
        remedy,
      });
    };
    const labeller = textIn(row, "labelledBy").toLowerCase();
    if (!LABELLERS.has(labeller)) refuse("labelledBy", "Write people or model.");
    const label = { line, score, labelledBy: LABELLERS.get(labeller) };
    if (!has("task")) return { ...label, id: textIn(row, "id") };

    const index = /^\d+(?=(?:[.,]0+)?$)/.exec(textIn(row, "index"));
    if (!index) refuse("index", "Write the trial's index, which counts from 0.");
    const [run, judge, dimension] = ["run", "judge", "dimension"].map(given);
    return { ...label, task: textIn(row, "task"), index: Number(index?.[0]), run, judge, dimension };
  });
  refuseAny(problems);
  if (rows.length > 0) return rows;
  throw new SetupError({ file, message: "No row has a label.", remedy: `Fill in the column "${labelColumn}".` });
}
