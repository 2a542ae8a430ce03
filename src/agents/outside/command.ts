import { resolve } from "node:path";
import type { Agent } from "../../core/agent.js";
import { callerFolder } from "../../core/caller-folder.js";
import { SetupError } from "../../core/errors.js";
import { isText, preview } from "../../core/json.js";
import { checkByRules } from "../../core/option-rules.js";
import { keepSecretsOf } from "../../privacy/secrets.js";
import { callSpreadOf, OUTSIDE_RULES, type OutsideOptions, TEXTS_BY_NAME } from "./options.js";

export interface CommandOptions extends OutsideOptions {
  /** How messages go in and replies come out: as plain text, the default, or as JSON lines. */
  format?: "text" | "jsonl";
  /** Default: the eval file's folder, where a relative one also starts. */
  cwd?: string;
  /** Laid over this process's variables. Undefined removes one. */
  env?: Record<string, string | undefined>;
  /** More files and folders with its code, for its fingerprint. Relative to the eval file. */
  sources?: readonly string[];
}

export interface Command extends CommandOptions {
  line: string | readonly string[];
  cwd: string;
  /** It has replied or called a tool, so a crash is no longer put down to the way that it is set up. */
  hasWorked: boolean;
}

/** An agent in any language: a shell command, or a program and its arguments, that finds its tools at TRIALGATE_MCP_URL. */
export function command(line: string | readonly string[], options: CommandOptions = {}): Agent {
  if (!(Array.isArray(line) ? isText(line[0]) && line.every((word) => typeof word === "string") : isText(line))) {
    const remedy = 'Write command("python agent.py") or command(["python", "agent.py"]).';
    throw new SetupError({ place: "command", message: `The command is ${preview(line)}.`, remedy });
  }
  checkByRules("command", options, {
    ...OUTSIDE_RULES,
    format: ['"text" or "jsonl"', (value) => value === "text" || value === "jsonl"],
    cwd: ["the path of a folder", isText],
    env: TEXTS_BY_NAME,
    sources: ["a list of files and folders", (value) => Array.isArray(value) && value.every(isText)],
  });
  keepSecretsOf(options.env ?? {});
  const folder = callerFolder(command);
  const given: Command = { ...options, line, cwd: resolve(folder, options.cwd ?? ""), hasWorked: false };

  const agent: Agent = async (turn) => (await import("./command-turn.js")).takeTurn(given, turn);
  agent.settings = { adapter: "command", line, format: options.format };
  agent.callSpreadMs = callSpreadOf(options);
  agent.sources = async () => [
    ...(await import("./command-sources.js")).sourcesOf(given),
    ...(options.sources ?? []).map((path) => resolve(folder, path)),
  ];
  agent.validate = async () => {
    (await import("./command-line.js")).checkCommand(given);
    // Loaded now, so that the first trial is not charged for the time.
    await import("./command-turn.js");
  };
  return agent;
}
