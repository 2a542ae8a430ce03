import type { JsonObject } from "../core/json.js";

/** A further table for the state, which is there only if the schema has changed. */
export function schemaChanges(start: Set<string>, end: Set<string>): JsonObject {
  const rows = [
    ...[...start].filter((text) => !end.has(text)).map((removed) => Object.freeze({ removed })),
    ...[...end].filter((text) => !start.has(text)).map((added) => Object.freeze({ added })),
  ];
  return rows.length === 0 ? {} : { "(schema)": rows };
}
