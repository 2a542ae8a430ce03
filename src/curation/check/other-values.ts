import { isObject, type Path } from "../../core/json.js";
import type { CallEntry } from "../../core/transcript.js";
import { fieldsOf } from "../../graders/invariants/values.js";
import type { PreparedSuite } from "../../suites/prepared.js";

type Value = string | number | boolean;

export interface Argument {
  path: Path;
  value: Value;
}

const KEPT_VALUES = 4;
const PROSE_NAME =
  /(?:^|[_ -])(?:note|summary|reason|comment|message|description|explanation|text|body|subject|title|thought|memo|remark)s?$/i;
const PROSE_WORDS = 6;

export function argumentsOf(value: unknown, path: Path = []): Argument[] {
  if (typeof value !== "object") return value === undefined ? [] : [{ path, value: value as Value }];
  return [...fieldsOf(value)].flatMap(([key, field]) => argumentsOf(field, [...path, key]));
}

export function withArgument(args: unknown, [key, ...rest]: Path, value: Value): unknown {
  if (key === undefined) return value;
  const field = withArgument(Object(args)[key], rest, value);
  return Array.isArray(args) ? args.with(key as number, field) : { ...Object(args), [key]: field };
}

/** Wrong values for an argument, the most plausible first, since one that the tool refuses tests little. */
export class OtherValues {
  private readonly seen = new Map<string, Set<Value>>();

  constructor({ tasks }: PreparedSuite) {
    for (const { task } of tasks.values()) {
      for (const { name, args } of [...(task.expect?.actions ?? []), ...(task.expect?.calls ?? []).flat()]) {
        for (const { path, value } of argumentsOf(args)) {
          const values = this.seen.get(slotOf(name, path)) ?? new Set();
          if (values.size < KEPT_VALUES) this.seen.set(slotOf(name, path), values.add(value));
        }
      }
    }
  }

  of({ name }: CallEntry, { path, value }: Argument, schema: unknown): Value[] {
    if (typeof value === "boolean") return [!value];
    const near = typeof value === "number" ? [value - 1, value + 1].map((it) => Number(it.toPrecision(15))) : [];
    const others = choicesAt(schema, path) ?? [...near, ...(this.seen.get(slotOf(name, path)) ?? [])];
    const differing = others.filter((other) => other !== value && typeof other === typeof value).slice(0, 2);
    return typeof value === "string" ? [...differing, `${value}x`] : differing;
  }
}

/** Whether two right agents would word the argument differently. */
export function isFreeText({ path, value }: Argument, schema: unknown): boolean {
  if (typeof value !== "string" || choicesAt(schema, path)) return false;
  const name = String(path.findLast((key) => typeof key === "string"));
  // An address or a command has many words too, but is no sentence.
  const isSentence = value.split(/\s+/).length >= PROSE_WORDS && /\p{L}[.!?]$/u.test(value.trimEnd());
  return isSentence || PROSE_NAME.test(name.replace(/([a-z])([A-Z])/g, "$1 $2"));
}

function slotOf(tool: string, path: Path): string {
  return [tool, ...path.filter((key) => typeof key === "string")].join(".");
}

function choicesAt(schema: unknown, path: Path): Value[] | undefined {
  const found = path.reduce(
    (outer: unknown, key) => (typeof key === "number" ? Object(outer).items : Object(outer).properties?.[key]),
    schema,
  );
  return isObject(found) && Array.isArray(found.enum) ? (found.enum as Value[]) : undefined;
}
