import type pg from "pg";
import type { Json, JsonObject } from "../core/json.js";
import { frozenCopy } from "./frozen-copy.js";
import { isUsers } from "./postgres-clock.js";
import { quoteName } from "./sqlite-text.js";
import type { TableShape } from "./state-rows.js";

export interface PostgresTable extends TableShape {
  /** Quoted, and with its schema. */
  sql: string;
  /** Of each column. */
  types: string[];
  isPartitioned: boolean;
}

/** So that values read the same on every server. Rows that a policy would hide raise an error instead. */
const SETTINGS = `SET TimeZone = 'UTC'; SET bytea_output = hex; SET extra_float_digits = 1; SET IntervalStyle = postgres;
  SET DateStyle = ISO; SET row_security = off`;

const COLUMNS = "FROM pg_attribute a WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
const TABLES = `SELECT CASE nspname WHEN 'public' THEN '' ELSE nspname || '.' END || relname COLLATE "C" AS name,
    format('%I.%I', nspname, relname) AS sql, relkind = 'p' AS "isPartitioned",
    ARRAY(SELECT attname::text ${COLUMNS}) AS columns,
    ARRAY(SELECT (SELECT coalesce(nullif(typbasetype, 0), t.oid)::regtype::text FROM pg_type t WHERE t.oid = atttypid) ${COLUMNS}) AS types,
    ARRAY(SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY(indkey)
      WHERE indrelid = c.oid AND indisprimary ORDER BY array_position(indkey::int2[], attnum)) AS "primaryKey"
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p') AND NOT relispartition AND ${isUsers("c.oid", "relnamespace")} ORDER BY 1`;

/** It changes the connection's settings. */
export async function readDatabase(client: pg.Client): Promise<{ tables: PostgresTable[]; state: Json }> {
  await client.query(SETTINGS);
  const { rows: tables } = await client.query<PostgresTable>(TABLES);
  const content: [string, JsonObject[]][] = [];
  for (const table of tables) content.push([table.name, await readRows(client, table)]);
  return { tables, state: frozenCopy(Object.fromEntries(content)) };
}

async function readRows(client: pg.Client, table: PostgresTable): Promise<JsonObject[]> {
  const { sql, columns, types, primaryKey, isPartitioned } = table;
  const json = "row_to_json(t.*)::text";
  // By value, so that the order in which rows were written makes no difference.
  const order = primaryKey.map((column) => {
    const isText = /^(?:text|character)/.test(types[columns.indexOf(column)] ?? "");
    return `t.${quoteName(column)}${isText ? ' COLLATE "C"' : ""}`;
  });
  const from = `${isPartitioned ? "" : "ONLY"} ${sql} t ORDER BY ${order.join() || `${json} COLLATE "C"`}`;
  const { rows } = await client.query(`SELECT ${json} AS json FROM ${from}`);
  return rows.map(({ json }) => {
    const row = JSON.parse(json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi, keepExact));
    return Object.fromEntries(columns.map((column, at) => [column, asJson(row[column], types[at])]));
  });
}

/** A number that JavaScript would round becomes text. */
function keepExact(token: string): string {
  if (token.startsWith('"')) return token;
  const digits = (text: string): string => text.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
  const value = Number(token);
  const isExact = digits(String(value)) === digits(token) && (/e/i.test(token) || Math.abs(value) < 2 ** 53);
  return isExact ? token : `"${/^-?\d+\.\d+$/.test(token) ? token.replace(/\.?0+$/, "") : token}"`;
}

function asJson(value: Json, type: string | undefined): Json {
  if (typeof value !== "string") return value;
  if (type === "bytea") return { hex: value.slice(2) };
  if (type !== "timestamp with time zone") return value;
  // As Date writes it, and with microseconds where there are any.
  return value.replace(/(?:\.(\d+))?\+00:00$/, (_, fraction = "") => `.${fraction.padEnd(3, "0")}Z`);
}
