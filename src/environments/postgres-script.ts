// A .sql file, as people write it or pg_dump does, turned into SQL that the server takes as one query.
import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import type pg from "pg";
import { messageOf, SetupError } from "../core/errors.js";
import { QUOTED } from "./postgres-clock.js";

/** These differ each time that the same database is dumped. */
const DUMP_STAMP = String.raw`^(?:\\(?:un)?restrict\b|-- (?:Dumped (?:from|by)|Started on|Completed on) ).*`;
const COPY = String.raw`^COPY\s(?<target>[^;]*?)\sFROM\s+stdin;\n(?<rows>[\s\S]*?)^\\\.$`;
const FOR_PSQL = new RegExp(
  String.raw`(?<stamp>${DUMP_STAMP})|${QUOTED}|${COPY}|(?<command>^\\\S*|^COPY\b[^;]*\bFROM\s+stdin\b)`,
  "gim",
);
/** Where COPY reads a backslash otherwise than E'…' does. */
const ESCAPES: Record<string, string> = { "'": "''", "\\v": "\\013", "\\u": "u", "\\U": "U" };
const ROLE_PROBLEM = /^(?:role ".*" does not exist|must be (?:member of|able to SET) role)/i;

/** Every line keeps its number. */
export async function readScript(file: string): Promise<string> {
  const text = await readText(file);
  return text.replace(/\r\n?/g, "\n").replace(FOR_PSQL, (whole, ...rest) => {
    const [offset, script, { stamp, target, rows, command }] = rest.slice(-3);
    if (stamp) return "";
    if (target) return asInsert(target, rows);
    if (!command) return whole;
    const [message, remedy] = command.startsWith("\\")
      ? [`Only psql can run ${command}.`, "Write plain SQL, or dump one database with pg_dump, without --create."]
      : ["This COPY has options, or its rows do not end in a line `\\.`.", "Write it as pg_dump does, or use INSERT."];
    throw new SetupError({ file, line: script.slice(0, offset).split("\n").length, message, remedy });
  });
}

export function scriptError(file: string, sql: string, error: pg.DatabaseError): SetupError {
  // The server counts characters, from 1.
  const before = error.position && [...sql].slice(0, Number(error.position) - 1).join("");
  const said = [error.message, error.detail]
    .filter(Boolean)
    .join(". ")
    .replace(/\.$/, "")
    .replace(/(?![ \n])[\p{Cc}\p{Cf}\p{Zs}]/gu, (unseen) => `<U+${hexOf(unseen)}>`);
  const remedy = ROLE_PROBLEM.test(said)
    ? "Dump with `pg_dump --no-owner --no-privileges`, or create the role and grant it to the URL's."
    : "Fix the statement.";
  return new SetupError({ file, line: before?.split("\n").length, message: `PostgreSQL says: ${said}.`, remedy });
}

function hexOf(character: string): string {
  return (character.codePointAt(0) as number).toString(16).toUpperCase().padStart(4, "0");
}

async function readText(file: string): Promise<string> {
  const refuse = (why: string, remedy: string): never => {
    throw new SetupError({ file, message: `The fixture cannot be read: ${why}.`, remedy });
  };
  const bytes = await readFile(file).catch((error) =>
    refuse(messageOf(error), "Name a .sql script by its path from the eval file."),
  );
  const start = bytes.toString("latin1", 0, 5);
  if (start === "PGDMP") refuse("it is an archive of pg_dump's", "Make a script of it: `pg_restore -f shop.sql FILE`.");
  if (start.startsWith("\x1f\x8b")) refuse("it is compressed", "Unpack it.");
  if (!isUtf8(bytes) || bytes.includes(0)) {
    refuse("it is not UTF-8 text", "Save it as UTF-8, as `pg_dump --encoding=UTF8 -f shop.sql` does.");
  }
  return new TextDecoder().decode(bytes);
}

function asInsert(target: string, rows: string): string {
  const literal = (field: string): string =>
    field === "\\N" ? "NULL" : `E'${field.replace(/\\.|'/g, (mark) => ESCAPES[mark] ?? mark)}'`;
  const values = rows
    .split("\n")
    .slice(0, -1)
    .map((row) => `(${row.split("\t").map(literal)})`);
  return values.length === 0 ? "\n" : `INSERT INTO ${target} OVERRIDING SYSTEM VALUE VALUES\n${values.join(",\n")}\n;`;
}
