import { type $ZodType, toJSONSchema } from "zod/v4/core";
import { zodToJsonSchema } from "zod-to-json-schema";
import type { JsonObject } from "../core/json.js";

/** For the zod schemas that do not write JSON Schema themselves: zod/mini, and every version before 4.2. */
export function zodAsJsonSchema(schema: object): JsonObject {
  return (
    "_zod" in schema
      ? toJSONSchema(schema as $ZodType, { target: "draft-07", io: "input", unrepresentable: "any" })
      : zodToJsonSchema(schema as Parameters<typeof zodToJsonSchema>[0])
  ) as JsonObject;
}
