import { SetupError } from "../core/errors.js";
import { isObject, type JsonObject } from "../core/json.js";
import type { Run } from "../core/run.js";
import { type Trial, trialId } from "../core/trial.js";
import { EXPORT_FORMAT, EXPORT_VERSION } from "./export.js";
import { headerSchema, trialSchema } from "./export-schema.js";
import { parseJson, structureOrText } from "./json-text.js";
import { readLines } from "./lines.js";
import { readShape } from "./shape.js";

const remedy = "Export the run again with `trialgate export RUN`, and leave the file as it is written.";

function isExportHeader(value: unknown): value is JsonObject {
  return isObject(value) && value.format === EXPORT_FORMAT;
}

/** Undefined if the file does not begin with an export's header. The trials are checked as they are read. */
export async function readExport(file: string): Promise<{ run: Run; trials: AsyncIterable<Trial> } | undefined> {
  for await (const { text, line } of readLines(file)) {
    const header = text.includes(EXPORT_FORMAT) ? structureOrText(text) : undefined;
    if (!isExportHeader(header)) break;
    if (typeof header.version === "number" && header.version > EXPORT_VERSION) {
      const message = `This export has version ${header.version}, and this release reads up to ${EXPORT_VERSION}.`;
      throw new SetupError({ file, line, message, remedy: "Upgrade Trialgate." });
    }
    const { trials: count } = readShape(headerSchema, header, { file, line, remedy });
    const run = header.run as unknown as Run;
    return { run, trials: { [Symbol.asyncIterator]: () => readTrials(file, line, run, count) } };
  }
  return undefined;
}

async function* readTrials(file: string, headerLine: number, run: Run, count: number): AsyncGenerator<Trial> {
  const tasks = new Set(run.tasks.map(({ id }) => id));
  const seenOnLine = new Map<string, number>();
  for await (const { text, line } of readLines(file)) {
    if (line === headerLine) continue;
    const problem = (message: string): SetupError => new SetupError({ file, line, message, remedy });
    const value = parseJson(text, file, line);
    if (isExportHeader(value)) throw problem("A second run begins here, and a file holds only one.");
    readShape(trialSchema, value, { file, line, remedy });
    const { calls: _, ...trial } = value as Trial & { calls?: unknown };

    if (!tasks.has(trial.task)) throw problem(`Task "${trial.task}" is not among the tasks in the header.`);
    const earlier = seenOnLine.get(trialId(trial));
    if (earlier) throw problem(`Trial ${trial.index} of task "${trial.task}" is already on line ${earlier}.`);
    if (seenOnLine.size === count) throw problem(`There are more trials than the ${count} that the header counts.`);
    seenOnLine.set(trialId(trial), line);
    yield trial;
  }
  if (seenOnLine.size < count) {
    throw new SetupError({
      file,
      message: `The file was cut off after ${seenOnLine.size} of ${count} trials.`,
      remedy,
    });
  }
}
