// Turns the checks that a task file names into graders of its tasks.
import { isSetupError, nearestWord, type Problem, SetupError } from "../core/errors.js";
import type { Grader } from "../core/grade.js";
import { isObject, type JsonObject, own } from "../core/json.js";
import type { Task } from "../core/task.js";
import type { TaskRow } from "../formats/task-file.js";
import { evaluatorCheck } from "./evaluator-checks.js";
import { type Check, CODE_CHECKS, checkIn, SUPPORTED_CHECKS } from "./promptfoo-checks.js";

type MadeCheck = Check & { grader?: Grader };

/** Refuses a check that is neither supported nor skipped, and gives a warning for those that are skipped. */
export function addFileChecks(rows: TaskRow[], settings: JsonObject, file: string, skip: string[] = []): string[] {
  const skipped = new Set<string>();
  const unsupported = new Map<string, Problem>();
  const isWanted = (name: string, isSupported: boolean, where: Pick<Problem, "line" | "place">): boolean => {
    if (skip.includes(name)) skipped.add(name);
    else if (!isSupported && !unsupported.has(name)) unsupported.set(name, { file, ...where, ...refusalOf(name) });
    return isSupported && !skipped.has(name);
  };

  const evaluators = [settings.evaluators ?? []].flat().flatMap((given) => {
    const name = typeof given === "string" ? given : JSON.stringify(given);
    const check = evaluatorCheck(name, settings);
    if (!isWanted(name, check !== undefined, { place: "evaluators" }) || !check) return [];
    const parameters = isObject(settings.evaluator_parameters) ? own(settings.evaluator_parameters, name) : undefined;
    for (const key of Object.keys(parameters ?? {}))
      isWanted(`${name}.${key}`, false, { place: "evaluator_parameters" });
    return check;
  });

  const checks = new Map<string, MadeCheck>();
  for (const row of rows) {
    if (row.problems || !isObject(row.task)) continue;
    const task = row.task as unknown as Task;
    const add = (name: string, grader: Grader): void => {
      if (Object.values(task.graders ?? {}).includes(grader)) return;
      let free = name;
      for (let nth = 2; own(task.graders, free); nth++) free = `${name} ${nth}`;
      task.graders = { ...task.graders, [free]: grader };
    };
    let heading: string | undefined;
    try {
      for (const evaluator of evaluators) evaluator(task, row, add);
      for (const cell of row.checks ?? []) {
        heading = cell.heading;
        const check: MadeCheck = cell.isOption ? { name: heading } : (checks.get(cell.text) ?? checkIn(cell.text));
        if (!cell.isOption) checks.set(cell.text, check);
        if (!isWanted(check.name, check.make !== undefined, { line: row.line, place: `column "${heading}"` })) continue;
        check.grader ??= check.make?.();
        add(check.name, check.grader as Grader);
      }
    } catch (error) {
      if (!isSetupError(error)) throw error;
      row.problems = error.problems.map(({ message, remedy }) => ({ heading, message, remedy }));
    }
  }
  if (unsupported.size > 0) throw new SetupError(withEvaluatorsJoined(unsupported));
  return skipped.size > 0 ? [`${file}: these checks are skipped: ${[...skipped].join(", ")}.`] : [];
}

function refusalOf(name: string): Pick<Problem, "message" | "remedy"> {
  const remedy = `Write a grader in its place, and list it in \`tasks\`: skip: ["${name}"].`;
  if (CODE_CHECKS.includes(name))
    return { message: `The check "${name}" is code, and code in a task file is never run.`, remedy };
  const meant = nearestWord(name, SUPPORTED_CHECKS);
  const hint = meant && !name.includes("(") ? `Did you mean "${meant}"? ` : "";
  const asText = name.startsWith("__") ? "" : ' If the cell is the reply itself, begin it with "equals:".';
  return { message: `The check "${name}" is not supported.`, remedy: `${hint}${remedy}${asText}` };
}

/** A file may list dozens, and one message has room for all. */
function withEvaluatorsJoined(unsupported: Map<string, Problem>): Problem[] {
  const isEvaluator = ({ place }: Problem): boolean => place?.startsWith("evaluator") === true;
  const all = [...unsupported.values()];
  const names = [...unsupported].filter(([, problem]) => isEvaluator(problem)).map(([name]) => name);
  if (names.length === 0) return all;
  const message = `Nothing built in means the same as ${names.join(", ")}.`;
  const remedy = `Write graders or judges for those that you need, and list them in \`tasks\`: skip: ${JSON.stringify(names)}.`;
  return [{ file: all[0]?.file, place: "evaluators", message, remedy }, ...all.filter((each) => !isEvaluator(each))];
}
