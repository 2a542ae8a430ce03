import { closest, distance } from "fastest-levenshtein";
import type { Path } from "./json.js";

/** One thing that is wrong with the user's setup or input. */
export interface Problem {
  /** What is wrong, as a sentence. */
  message: string;
  /** What to do about it, as a sentence. */
  remedy: string;
  file?: string;
  line?: number;
  /** The place inside the file, such as `task "damaged", expect.match`. */
  place?: string;
}

/** A problem inside a value, before the caller adds which file and task the value came from. */
export interface PathProblem {
  path: Path;
  message: string;
  remedy: string;
}

/** Bad setup or usage. The CLI prints it and exits with 3. */
export class SetupError extends Error {
  override readonly name = "SetupError";
  readonly problems: Problem[];

  constructor(problems: Problem | Problem[]) {
    const list = [problems].flat();
    super(describeProblems(list));
    this.problems = list;
  }
}

/** Thrown by a tool to refuse a call. The message goes back to the agent. */
export class ToolError extends Error {
  override readonly name = "ToolError";
}

/** An outage that is not the agent's doing. The trial is retried once, and is never scored if it fails again. */
export class InfraError extends Error {
  override readonly name = "InfraError";
  /** How long the other side asked us to wait. */
  readonly retryAfterMs: number | undefined;
  /** A rate limit slows the run down, and is waited out. */
  readonly rateLimited: boolean;

  constructor(message: string, options: ErrorOptions & { retryAfterMs?: number; rateLimited?: boolean } = {}) {
    super(message, options);
    this.retryAfterMs = options.retryAfterMs;
    this.rateLimited = options.rateLimited ?? false;
  }
}

/** An outage that asks for a longer wait stops the run, which can be resumed later. */
export const MAX_WAIT_MS = 60_000;

// By name, because a user's project can hold a second copy of this package.
export const isSetupError = (error: unknown): error is SetupError => hasName(error, "SetupError");
export const isToolError = (error: unknown): error is ToolError => hasName(error, "ToolError");
export const isInfraError = (error: unknown): error is InfraError => hasName(error, "InfraError");

function hasName(error: unknown, name: string): boolean {
  return (error as Error | null | undefined)?.name === name;
}

/** A SetupError with all its problems put at this place. Any other error stays as it is. */
export function placedAt(error: unknown, where: Pick<Problem, "file" | "place">): unknown {
  return isSetupError(error) ? new SetupError(error.problems.map((problem) => ({ ...problem, ...where }))) : error;
}

/** The message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  const message = (thrown as Error | null | undefined)?.message;
  return typeof message === "string" && message !== "" ? message : String(thrown);
}

/** The valid word that `word` is probably a slip for. */
export function nearestWord(word: string, valid: readonly string[]): string | undefined {
  if (valid.length === 0) return undefined;
  const nearest = closest(word, valid);
  return distance(word.toLowerCase(), nearest.toLowerCase()) <= Math.ceil(word.length / 3) ? nearest : undefined;
}

const MAX_LISTED = 20;

/** The remedy for a word that is not among the valid ones. */
export function suggest(word: string, valid: readonly string[]): string {
  const nearest = nearestWord(word, valid);
  if (nearest !== undefined) return `Did you mean "${nearest}"?`;
  if (valid.length === 0) return "There is none to choose from; remove it.";
  return `Use one of: ${valid.slice(0, MAX_LISTED).join(", ")}${valid.length > MAX_LISTED ? ", …" : "."}`;
}

function describeProblems(problems: Problem[]): string {
  const described = problems.slice(0, MAX_LISTED).map(({ file, line, place, message, remedy }) => {
    const where = [file && line ? `${file}:${line}` : file, place].filter(Boolean).join(": ");
    return `${where ? `${where}: ` : ""}${message}\n  ${remedy}`;
  });
  if (problems.length > MAX_LISTED) described.push(`… and ${problems.length - MAX_LISTED} more.`);
  return described.join("\n");
}
