// Gives the values of expected arguments the types that the tool's schema asks for.
import { placedAt } from "../core/errors.js";
import { isObject, type JsonObject, own, preview } from "../core/json.js";
import type { Untyped } from "../core/transcript.js";
import {
  dayOf,
  flagOf,
  isoDate,
  jsonIn,
  listIn,
  looksLikeJson,
  numberOf,
  plainValue,
  readingsOf,
  refuse,
  Written,
  withAllDigits,
} from "./task-cells.js";

/** A copy of the value without any `Written` in it. Without a schema, one that could be number or text is refused. */
export function typed(value: unknown, schema?: Untyped, root: Untyped = schema): unknown {
  if (value === null || value === undefined) return value;
  const options = optionsOf(schema, root);
  if (typeof value !== "object") return scalar(value, options, root);
  if (value instanceof Written) return inItsColumn(value, () => scalar(value, options, root));
  if (Array.isArray(value)) {
    const list = options.find(({ items, prefixItems }) => items ?? prefixItems);
    const tuple = list?.prefixItems ?? (Array.isArray(list?.items) ? list.items : []);
    return value.map((item, at) => typed(item, tuple[at] ?? list?.items, root));
  }
  const schemaOf = (key: string): unknown => {
    if (key === "$optional") return schema;
    if (key === "$oneOf") return { items: schema };
    const all = options.map((option) => own(option.properties, key) ?? option.additionalProperties).filter(isObject);
    return all.length > 1 ? { anyOf: all } : all[0];
  };
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, typed(part, schemaOf(key), root)]));
}

function inItsColumn({ heading }: Written, read: () => unknown): unknown {
  try {
    return read();
  } catch (error) {
    throw placedAt(error, { place: heading });
  }
}

/** The schema's alternatives, with references followed. */
function optionsOf(schema: Untyped, root: Untyped, depth = 0): Untyped[] {
  if (!isObject(schema as unknown) || depth > 20) return [];
  if (typeof schema.$ref === "string") {
    const keys: string[] = schema.$ref.split("/").slice(1);
    const target = keys.reduce((part, key) => part?.[key], root);
    return optionsOf(target, root, depth + 1);
  }
  const parts = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  return parts ? [schema, ...parts.flatMap((part: unknown) => optionsOf(part, root, depth + 1))] : [schema];
}

function typesOf({ type, enum: values, const: only }: Untyped): string[] {
  if (type) return typeof type === "string" ? [type] : type;
  return (values ?? (only === undefined ? [] : [only])).map((each: unknown) => typeof each);
}

function scalar(value: unknown, options: Untyped[], root: Untyped): unknown {
  const types = options.length === 1 ? typesOf(options[0]) : options.flatMap(typesOf);
  const takesNumber = types.includes("number") || types.includes("integer");
  if (!(value instanceof Written)) {
    const fits = types.length === 0 || types.includes(typeof value) || (takesNumber && typeof value === "number");
    if (fits) return value;
  }
  const written = value instanceof Written ? value : new Written(String(value));
  const { text } = written;
  if (text === "null" && types.includes("null")) return null;
  if (looksLikeJson(text) && (types.includes("array") || types.includes("object"))) {
    return typed(jsonIn(text), { anyOf: options }, root);
  }
  if (types.includes("string") && !takesNumber) return stringOf(text, options);
  if (types.length === 0 || types.includes("string")) return untyped(written);
  if (takesNumber) return numberOf(written);
  if (types.includes("boolean")) return flagOf(text);
  if (!types.includes("array")) refuse(`${preview(text, 40)} is not an object.`, "Write it as JSON.");
  // Beside a semicolon, a comma is a decimal comma.
  const parts = listIn(text, /[;|\n]/.test(text) ? /[;|\n]/ : /,/) as string[];
  const items = parts.map((part) => new Written(part, written.decimal));
  return typed(items, { anyOf: options }, root);
}

function stringOf(text: string, options: Untyped[]): string {
  const date = isoDate(text);
  const isAsked = ({ pattern, enum: values }: Untyped): boolean =>
    values?.includes(text) || (pattern !== undefined && new RegExp(pattern, "u").test(text));
  if (date !== text) return options.some(isAsked) ? text : date;
  if (options.some(({ format }) => format === "date") && !/^\d{4}-\d\d-\d\d$/.test(text)) {
    const remedy = "Write it as 2027-01-31 or 31.01.2027.";
    return dayOf(text) ?? refuse(`${preview(text, 40)} is not a date with one meaning.`, remedy);
  }
  return withAllDigits(text);
}

function untyped(written: Written): unknown {
  const value = plainValue(written);
  if (typeof value !== "string" || !/^-?\d+[.,][\d.,]+$/.test(value) || readingsOf(written).length === 0) return value;
  return refuse(
    `${written} could be a number or a text, and no schema says which.`,
    `Write ${numberOf(written)} for the number, or "${written}" with its quotes, in JSON or YAML, for the text.`,
  );
}

/** A value in quotes, or else what stands between two pairs. */
const QUOTED_OR_GAP =
  /(?<=[=:] ?)(["“„][^"”“]*["”“])|\s*[;,\n]\s*(?=[\p{L}_][\p{L}\p{N}_-]*\s*[=:](?!\/\/))| +(?=[\p{L}_][\p{L}\p{N}_-]*=)/gu;

/** A cell of arguments: JSON, or pairs such as `orderId=A-1; amount=40`. */
export function argumentsIn(value: unknown, decimal: string | undefined): unknown {
  if (looksLikeJson(value)) return jsonIn(value);
  if (typeof value !== "string") return value;
  const pairs = value
    .replace(/;$/, "")
    .replace(QUOTED_OR_GAP, (_, quoted) => quoted ?? "\0")
    .split("\0");
  const entries = pairs.map((pair) => {
    const [, name, text = ""] = /^([\p{L}_][\p{L}\p{N}_-]*)\s*[=:]\s*(.+)$/su.exec(pair) ?? [];
    if (!name)
      refuse(`${preview(pair, 40)} names no argument.`, "Write JSON, or pairs such as orderId=A-1; amount=40.");
    return [name, /^["“„](.*)["”“]$/s.exec(text)?.[1] ?? new Written(text, decimal)];
  });
  const args: JsonObject = Object.fromEntries(entries);
  if (Object.keys(args).length < entries.length) refuse("An argument is given twice.", "Keep one of them.");
  return args;
}
