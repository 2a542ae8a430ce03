import { create, current, isDraft } from "mutative";
import { isObject, type Json, own } from "../core/json.js";
import type { Untyped } from "../core/transcript.js";
import type { Environment, EnvironmentOptions, Fixture, ToolsOf, World } from "./environment.js";
import { frozenCopy } from "./frozen-copy.js";

/** `refunds: []` is inferred as `never[]`, to which nothing could be added. */
type Open<T> = [T] extends [never[]] ? Untyped[] : T extends object ? OpenFields<T> : T;
type OpenFields<T> = [keyof T] extends [never]
  ? Record<string, Untyped>
  : [keyof T] extends [IdLike]
    ? Record<string, Open<T[keyof T]>>
    : { [Key in keyof T]: Open<T[Key]> };
/** An object whose keys all look like `A-1` or `ada@example.com` is a table, in which any id may be looked up. */
type IdLike = number | `${string}${0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | "@"}${string}`;

export interface JsonEnvironmentOptions<State, Schemas> extends EnvironmentOptions<Schemas, Open<NoInfer<State>>> {
  /** A JSON value, copied on write for each trial; or a function that builds one for each trial. */
  state?: State | (() => State | Promise<State>);
}

/** A world that is one JSON value, which tools change in place. */
export function environment<State = Record<string, Untyped>, Schemas = Record<never, never>>(
  options: JsonEnvironmentOptions<State, Schemas>,
): Environment<Open<State>, ToolsOf<Schemas>> {
  return {
    options: options as Environment["options"],
    ownOptions: ["state"],
    prepare: () => {
      const { state = {} } = options;
      return typeof state === "function" ? builtFixture(state as () => unknown) : sharedFixture(state);
    },
  };
}

/** A plain, read-only view of part of the state. Much faster than the state itself for scanning a large table. */
export function peek<T>(part: T): Readonly<T> {
  return isDraft(part) ? (current(part as object) as T) : part;
}

function sharedFixture(state: unknown): Fixture {
  const base = frozenCopy(state);
  return { identity: base, open: ({ changes }) => openWorld(withChanges(base, changes)) };
}

async function builtFixture(build: () => unknown): Promise<Fixture> {
  const sample = frozenCopy(await build());
  const isRepeatable = JSON.stringify(sample) === JSON.stringify(await build());
  return {
    identity: isRepeatable ? sample : build,
    open: async ({ changes, like }) => openWorld(like ?? withChanges(frozenCopy(await build()), changes)),
  };
}

function openWorld(start: Json): World {
  if (typeof start !== "object" || start === null) return { handle: start, start, snapshot: () => start };
  const [draft, finish] = create(start as object);
  return { handle: draft, start, snapshot: () => finish() as Json };
}

/** Objects merge, and everything else replaces. Untouched parts stay shared with the base. */
function withChanges(base: Json | undefined, changes: Json | undefined): Json {
  if (changes === undefined) return base ?? null;
  if (!isObject(base) || !isObject(changes)) return frozenCopy(changes);
  const changed = Object.entries(changes).map(([key, change]) => [key, withChanges(own(base, key), change)]);
  return Object.freeze({ ...base, ...Object.fromEntries(changed) });
}
