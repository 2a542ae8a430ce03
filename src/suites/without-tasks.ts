import jsTokens from "js-tokens";

/** Options of `suite()` that say what is tested and how often, and nothing about the agent. */
const NOT_THE_AGENT = new Set(["tasks", "gate", "trials", "tiers", "concurrency", "owner", "reviewed"]);
const OPENING = new Set(["(", "[", "{"]);
const CLOSING = new Set([")", "]", "}"]);

/** The eval file's code, less `const tasks = […]` and those options of `suite()` that are not the agent's. */
export function withoutTasks(source: string): string {
  const tokens = Array.from(jsTokens(source))
    .filter(({ type }) => !/Comment|WhiteSpace|LineTerminator/.test(type))
    .map(({ value }) => value);
  const kept: string[] = [];
  const openers: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as string;
    const isOption = openers.at(-2) === "suite" && NOT_THE_AGENT.has(token) && tokens[at + 1] === ":";
    const isTaskList = token === "[" && /\bconst tasks (?::[^=]*)?=$/.test(kept.slice(-8).join(" "));
    if (isOption || isTaskList) at = endOfValue(tokens, at, isTaskList);
    else if (token !== ",") kept.push(token);

    if (isOption || isTaskList) continue;
    if (OPENING.has(token)) openers.push(token === "(" ? (tokens[at - 1] ?? token) : token);
    else if (CLOSING.has(token)) openers.pop();
  }
  return kept.join(" ");
}

/** The position of the last token of the list, or of the option, that begins at `start`. */
function endOfValue(tokens: string[], start: number, isList: boolean): number {
  let depth = 0;
  for (let at = start; at < tokens.length; at++) {
    const token = tokens[at] as string;
    if (depth === 0 && (token === "," || CLOSING.has(token))) return at - 1;
    depth += Number(OPENING.has(token)) - Number(CLOSING.has(token));
    if (isList && depth === 0) return at;
  }
  return tokens.length;
}
