import { stripVTControlCharacters } from "node:util";
import { redactText } from "../../privacy/secrets.js";

/** The lines of a traceback that only underline or frame another. */
const DECORATION = /^[\s|+^~-]*$/;
const KEPT_LINES = 40;
const TAIL_LINES = 8;
const LINE_LENGTH = 300;
const MAX_SHOWN_CHARACTERS = 100_000;

/** What a command prints besides its replies. It is shown as any agent's output is, and its end explains a crash. */
export class AgentLog {
  private readonly last: string[] = [];
  private shown = 0;

  add(text: string): void {
    const line = text.trimEnd();
    if (line === "") return;
    if (!DECORATION.test(line) && this.last.push(line.slice(0, MAX_SHOWN_CHARACTERS)) > KEPT_LINES) this.last.shift();
    if (this.shown > MAX_SHOWN_CHARACTERS) return;
    this.shown += line.length + 1;
    const isTooMuch = this.shown > MAX_SHOWN_CHARACTERS;
    process.stderr.write(`${isTooMuch ? "(The rest of this trial's log is not shown.)" : redactText(line)}\n`);
  }

  /** The line that names the error, which a stack or a frame may follow. Else the last one. */
  get gist(): string | undefined {
    const line = this.last.findLast((one) => /(?:Error|Exception)(?: \[\w+\])?:|^panic:/.test(one)) ?? this.last.at(-1);
    return line && forReport(line).replace(/^[\s|]+/, "");
  }

  get tail(): string[] {
    return this.last.slice(-TAIL_LINES).map(forReport);
  }
}

/** Cut after the secrets are out, since half of one would not be recognised. */
function forReport(line: string): string {
  const clean = redactText(stripVTControlCharacters(line));
  return clean.length > LINE_LENGTH ? `${clean.slice(0, LINE_LENGTH)}…` : clean;
}
