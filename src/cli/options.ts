import { type Command, InvalidArgumentError, Option } from "commander";
import type { RunSettings } from "../runner/new-run.js";

export interface StoreOptions {
  store?: string;
}

export interface OutputOptions extends StoreOptions {
  json?: boolean;
  markdown?: string;
  junit?: string;
  failures?: number;
}

export interface EvalOptions extends OutputOptions, RunSettings {
  concurrency?: number;
  resume?: true | string;
  baseline?: string;
}

export function storeOption(): Option {
  return new Option("--store <folder>", "where runs are kept (default: TRIALGATE_STORE, or .trialgate)");
}

/** For the commands that end in a verdict. */
export function addOutputOptions(command: Command): Command {
  return command
    .option("--json", "print one JSON document, and progress on standard error")
    .option("--markdown <file>", "also write a Markdown report")
    .option("--junit <file>", "also write a JUnit report")
    .option("--failures <n>", "how many failures to show in full", wholeNumber(0))
    .addOption(storeOption());
}

/** For the commands that run an agent. */
export function addEvalOptions(command: Command, { selection = true } = {}): Command {
  if (selection) {
    command
      .option("--task <id>", "only this task; may be repeated", collect)
      .option("--tag <name>", "only tasks with this tag; may be repeated", collect);
  }
  command
    .option("--concurrency <n>", "trials in flight at once (default: the suite's, or 8)", wholeNumber(1, 10_000))
    .option("--seed <n>", "the seed that all trials' seeds derive from (default: random)", wholeNumber(0, 2 ** 53 - 1))
    .option("--resume [run]", "run only what the latest run, or this one, is missing");
  return addOutputOptions(command);
}

export function wholeNumber(min: number, max = 1_000_000): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
