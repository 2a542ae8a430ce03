import { TOKEN } from "./sqlite-text.js";

const TIME_FUNCTION = /^(?:date|time|datetime|julianday|unixepoch|strftime|timediff)$/;

/** The SQL with the instant written wherever it asks for the time. libsql has no way to replace a function. */
export function atInstant(sql: string, now: Date): string {
  const [date, time = ""] = now.toISOString().slice(0, -1).split("T");
  const instant = `'${date} ${time}'`;
  const keywords = new Map([
    ["current_timestamp", `'${date} ${time.slice(0, 8)}'`],
    ["current_date", `'${date}'`],
    ["current_time", `'${time.slice(0, 8)}'`],
  ]);
  const calls: { name: string; commas: number }[] = [];
  let previous = "";

  return sql.replace(TOKEN, (token) => {
    if (token.startsWith("--") || token.startsWith("/*")) return token;
    const [before, word] = [previous, token.toLowerCase()];
    previous = word;
    const call = calls.at(-1);
    const asksTime = call !== undefined && TIME_FUNCTION.test(call.name);
    if (token === "(") calls.push({ name: before, commas: 0 });
    else if (token === "," && call) call.commas += 1;
    else if (token === ")") {
      calls.pop();
      // A time that is left out means now.
      if (asksTime && before === "(") return `${instant})`;
      if (call?.name === "strftime" && call.commas === 0) return `, ${instant})`;
    } else if (asksTime && (word === "'now'" || word === '"now"')) return instant;
    return (before !== "." && keywords.get(word)) || token;
  });
}
