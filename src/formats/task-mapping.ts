import { type Problem, SetupError, suggest } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { looseName } from "./table-grid.js";
import { type Column, type ColumnRules, columnNamed, columnsOf, FIELDS, targetIn } from "./task-columns.js";
import type { ReadOptions, TaskRow } from "./task-file.js";
import { giveIds } from "./task-ids.js";
import { isFinished, type TaskMapping } from "./task-options.js";
import { rowOf } from "./task-row.js";
import { RowCells } from "./task-row-cells.js";
import { checkSettings, dataMappingOf } from "./task-settings.js";
import { placeholdersIn, type TaskSheet } from "./task-sheet.js";

const ASKING = ["input", "messages", "conversation", "user"];
/** Several columns may hold these. */
const REPEATABLE = ["check", "option", "ignore", "stray"];

export function rowsOf(sheet: TaskSheet, file: string, options: ReadOptions): TaskRow[] {
  const rules = rulesOf(sheet, options);
  const isUntouched = sheet.format === "json" && !options.input && !options.expect && rules.mapped.size === 0;
  const source = { sheet, options, hasPlaceholders: rules.placeholders.size > 0 };
  const layouts = new Map<string, { columns: Column[]; line?: number }>();
  const tableNames = sheet.header && Object.keys(sheet.header.headings);
  const layoutOf = (cells: object, line: number | undefined): Column[] => {
    const names = tableNames ?? Object.keys(cells);
    const key = tableNames ? "" : names.join("\n");
    const layout = layouts.get(key) ?? { columns: columnsOf(names, rules), line: sheet.header?.line ?? line };
    layouts.set(key, layout);
    return layout.columns;
  };

  const rows = sheet.records.map(({ cells: given, line }): TaskRow => {
    const cells = typeof given === "string" ? { question: given } : given;
    if (!isObject(cells) || (isUntouched && isFinished(cells))) return { task: cells, line };
    const row = rowOf(new RowCells(cells, layoutOf(cells, line), source), line);
    if (typeof given === "string") row.columns = undefined;
    return row;
  });
  const all = [...layouts.values()];
  const problems = [
    ...checkSettings(
      sheet,
      all.flatMap(({ columns }) => columns),
    ),
    ...checkColumns(all, sheet, options),
  ];
  if (problems.length > 0) throw new SetupError(problems.map((problem) => ({ file, ...problem })));
  giveIds(rows);
  return rows;
}

export function rulesOf(sheet: TaskSheet, mapping: ReadOptions): ColumnRules {
  const mapped = [...dataMappingOf(sheet), ...Object.entries(mapping.columns ?? {})];
  const toolArguments = [...(mapping.tools?.values() ?? [])].flatMap((schema) =>
    Object.keys(Object(schema).properties ?? {}),
  );
  const placeholders = new Set([...sheet.placeholders(), ...placeholdersOf(mapping)]);
  return {
    mapped: new Map(mapped.map(([name, field]) => [looseName(name), field])),
    placeholders: new Map(Array.from(placeholders, (name) => [looseName(name), name])),
    isNested: sheet.format === "json" || sheet.format === "yaml",
    headings: sheet.header?.headings,
    toolArguments: new Map(toolArguments.map((name) => [looseName(name), name])),
  };
}

export function placeholdersOf({ input, expect }: TaskMapping): string[] {
  return placeholdersIn(JSON.stringify([input, expect]));
}

/** What is wrong with a column is said once, not for each row. */
function checkColumns(
  layouts: { columns: Column[]; line?: number }[],
  { header }: TaskSheet,
  { columns: mapped = {}, input }: TaskMapping,
): Problem[] {
  const problems = new Map<string, Problem>();
  const add = (line: number | undefined, heading: string, message: string, remedy: string): void => {
    if (!problems.has(heading)) problems.set(heading, { line, place: `column "${heading}"`, message, remedy });
  };
  const all = layouts.flatMap(({ columns }) => columns);
  const headings = [...new Set(all.map(({ heading }) => heading))];
  for (const [name, field] of Object.entries(mapped)) {
    if (!FIELDS.includes(field) && !/^(?:data|args)\../.test(field)) {
      add(undefined, name, `\`columns\` maps it to "${field}", which is no part of a task.`, suggest(field, FIELDS));
    } else if (field !== "ignore" && !headings.some((heading) => looseName(heading) === looseName(name))) {
      add(header?.line, name, "`columns` names it, but the file has no such column.", suggest(name, headings));
    }
  }
  for (const { columns, line } of layouts) {
    for (const column of columns) {
      const { heading, field, key, doubt } = column;
      const remedy = `${doubt} If it is only data, write columns: { ${JSON.stringify(heading)}: "data" } in \`tasks\`.`;
      if (doubt) add(line, heading, `"${heading}" is not a known column.`, remedy);
      if (field === "input" && input && !placeholdersIn(input).some((name) => columnNamed(name, columns) === column)) {
        const use = `Put {{${heading}}} into it, or map the column to "data" in \`columns\`.`;
        add(line, heading, "It holds the user's message, but `input` in `tasks` leaves it out.", use);
      }
      const first = columns.find((other) => other.field === field && other.key === key);
      if (first === column || REPEATABLE.includes(field)) continue;
      const message = `It holds \`${targetIn(column)}\`, and so does "${first?.heading}".`;
      add(line, heading, message, 'Remove one of them, or map it to "data" or "ignore" in `columns`.');
    }
  }
  const isAsked = input !== undefined || all.some(({ field }) => ASKING.includes(field) || field === "stray");
  if (problems.size > 0 || isAsked || all.length === 0) return [...problems.values()];
  const found = headings.slice(0, 12).map((heading) => JSON.stringify(heading.slice(0, 40)));
  const message = `No column holds the user's message. The columns are ${found.join(", ")}.`;
  const remedy = `Name it "input" or "question", or write tasks: { file, columns: { ${found[0]}: "input" } }.`;
  return [{ line: layouts[0]?.line, message, remedy }];
}
