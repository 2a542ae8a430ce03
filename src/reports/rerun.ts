import type { Run } from "../core/run.js";
import type { TrialKey } from "../core/trial.js";
import { plainText } from "./plain-text.js";

/** Whether the agent can be given the same trial again. A recording can only be read. */
export function canRerun(run: Run): run is Run & { file: string; seed: number } {
  return run.file !== undefined && run.seed !== null && run.kind !== "grade";
}

/** The command that runs one trial again with the same seed, or else the one that shows it. */
export function rerunCommand(run: Run, trial: TrialKey, store?: string): string {
  if (!canRerun(run)) return showCommand(run, trial, store);
  const file = run.file.startsWith("-") ? `./${run.file}` : run.file;
  return command("run", file, { task: trial.task, index: trial.index, seed: run.seed, store });
}

export function showCommand(run: Run, trial: Partial<TrialKey>, store?: string): string {
  return command("show", run.id, { task: trial.task, index: trial.index, store });
}

/** The command that prints the report again, with the evidence for this many failing tasks. */
export function reportCommand(run: Run, maxFailures: number, store?: string): string {
  return command("report", run.id, { "max-failures": maxFailures, store });
}

function command(name: string, subject: string, options: Record<string, string | number | undefined>): string {
  const flags = Object.entries(options)
    .filter(([, value]) => value !== undefined)
    .map(([flag, value]) => `--${flag}${String(value).startsWith("-") ? "=" : " "}${shellWord(String(value))}`);
  return ["npx trialgate", name, shellWord(subject), ...flags].join(" ");
}

/** One word for a POSIX shell, which holds nothing that a report would have to alter. */
function shellWord(text: string): string {
  if (/^[\w./][\w./:@+-]*$/.test(text)) return text;
  if (plainText(text) === text && !/[\n\t]/.test(text)) return `'${text.replaceAll("'", `'\\''`)}'`;
  return `$'${text.replace(/[^\w ./-]/gu, (character) => Buffer.from(character).toString("hex").replace(/../g, "\\x$&"))}'`;
}
