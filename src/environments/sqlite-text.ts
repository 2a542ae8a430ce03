export interface SqlStatement {
  sql: string;
  /** Where it starts in the script. */
  offset: number;
  /** Its first three tokens, in lower case and without comments. */
  opening: string;
  /** One for each value that it takes, as written: `?`, `?2` or `:name`. */
  parameters: string[];
}

/** Comments and quoted text are matched whole, so that a `;` or `?` inside them means nothing. */
export const TOKEN = /--.*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?|\?\d*|[:@]?[\p{L}\d_$]+|\S/gu;
const TRIGGER = /^create (?:temp |temporary )?trigger\b/i;

/** libsql silently drops all but the first statement and does not tell how many parameters it has, so we look. */
export function* statementsIn(script: string): Generator<SqlStatement> {
  let offset = 0;
  let opening: string[] = [];
  let parameters: string[] = [];
  let [beforeLast, last] = ["", ""];
  const upTo = (end: number): SqlStatement => {
    return { sql: script.slice(offset, end), offset, opening: opening.join(" ").toLowerCase(), parameters };
  };

  for (const { 0: token, index } of script.matchAll(TOKEN)) {
    if (token.startsWith("--") || token.startsWith("/*") || (token === ";" && opening.length === 0)) continue;
    if (opening.length === 0) offset = index;
    // A trigger's body holds statements of its own, and ends with `; END`.
    if (token === ";" && (!TRIGGER.test(opening.join(" ")) || (beforeLast === ";" && /^end$/i.test(last)))) {
      yield upTo(index);
      [opening, parameters] = [[], []];
      continue;
    }
    if (opening.length < 3) opening.push(token);
    if (token === "?" || (/^[?:@$]./.test(token) && !parameters.includes(token))) parameters.push(token);
    [beforeLast, last] = [last, token];
  }
  if (opening.length > 0) yield upTo(script.length);
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
