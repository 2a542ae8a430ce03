import { InfraError } from "../../core/errors.js";
import type { AgentLog } from "./agent-log.js";
import type { Ending } from "./agent-process.js";
import type { Command } from "./command.js";
import { badCommand } from "./command-line.js";

/** EX_TEMPFAIL of sysexits.h. */
const OUTAGE_CODE = 75;
/** A shell's codes for a program that it cannot run or find. */
const NOT_RUNNABLE = [126, 127];
const NOT_INSTALLED = /No module named|Cannot find (?:module|package)|can't open file/;
const NO_KEY = /Missing credentials|\b[A-Z_]+_API_KEY\b/;
const SHORT_OF_RESOURCES = /^(?:EAGAIN|EMFILE|ENFILE|ENOMEM)$/;

/** What to throw for a command that ended without a reply: bad setup, an outage, or its own crash. */
export function failureOf(command: Command, { code, signal, error }: Ending, { gist = "", tail }: AgentLog): Error {
  if (error) {
    const message = `The command could not be started: ${error.message}.`;
    if (SHORT_OF_RESOURCES.test(String(error.code))) return new InfraError(message);
    return badCommand(command, message, `Check the program, and the folder ${command.cwd}.`);
  }
  const how = signal ? `was ended by ${signal}` : `exited with code ${code}${code === 0 ? " before it replied" : ""}`;
  const message = [
    `The command ${how}${gist ? `: ${gist}` : "."}`,
    ...adviceFor(command, code, gist),
    ...(tail.length > 1 ? ["Its log ends with:", ...tail] : []),
  ].join("\n");

  if (code === OUTAGE_CODE) return new InfraError(message);
  if (!command.hasWorked && NO_KEY.test(gist)) return badCommand(command, message, "Set the key that it asks for.");
  const isNotInstalled = NOT_RUNNABLE.includes(code as number) || NOT_INSTALLED.test(gist);
  if (command.hasWorked || !isNotInstalled) return new Error(message);
  return badCommand(command, message, `Check that it runs in ${command.cwd}, with its packages installed.`);
}

function adviceFor({ format, hasWorked }: Command, code: number | null, gist: string): string[] {
  if (code === 0) return ['It must answer each line that it reads with one line such as {"reply": "…"}.'];
  const mayWantJson = format !== "jsonl" && !hasWorked && /JSONDecodeError|valid JSON/.test(gist);
  return mayWantJson ? ['It was sent plain text. If it reads JSON lines, set the option format: "jsonl".'] : [];
}
