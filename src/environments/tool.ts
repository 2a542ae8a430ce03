import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { ToolError } from "../core/errors.js";
import type { JsonObject } from "../core/json.js";
import type { CannedTool } from "../core/task.js";
import type { InputSchema, ToolDefinition } from "./environment.js";

export type Validate = StandardSchemaV1["~standard"]["validate"];

/** A tool with its schema compiled. */
export interface Tool {
  description: string;
  /** Undefined if the schema library cannot write JSON Schema. */
  inputSchema: JsonObject | undefined;
  validate: Validate;
  run: ToolDefinition["run"];
}

export type Toolbox = ReadonlyMap<string, Tool>;

const acceptAll: Validate = (value) => ({ value });

/** Throws if the schema is not a valid one. */
export async function compileTool(definition: ToolDefinition): Promise<Tool> {
  const { description = "", input } = definition;
  const run: Tool["run"] = (args, handle, context) => definition.run(args, handle, context);
  if (input === undefined) return { description, inputSchema: { type: "object" }, validate: acceptAll, run };
  if (isStandardSchema(input)) {
    return { description, inputSchema: await jsonSchemaOf(input), validate: input["~standard"].validate, run };
  }
  const field = Object.keys(input).find((key) => isStandardSchema(Object(input[key])));
  if (field !== undefined)
    throw new Error(`"${field}" is a schema, but the whole is not. Wrap it, as in z.object({ … }).`);
  const { compileJsonSchema } = await import("./json-schema.js");
  return { description, inputSchema: input as JsonObject, validate: compileJsonSchema(input), run };
}

export function cannedTool({ description, input, result = null, error }: CannedTool): ToolDefinition {
  return {
    description,
    input,
    run: () => {
      if (error !== undefined) throw new ToolError(error);
      return result;
    },
  };
}

function isStandardSchema(schema: InputSchema): schema is StandardSchemaV1 {
  return "~standard" in schema;
}

async function jsonSchemaOf(schema: StandardSchemaV1): Promise<JsonObject | undefined> {
  const { jsonSchema, vendor } = schema["~standard"] as Partial<StandardJSONSchemaV1.Props>;
  if (jsonSchema) {
    return jsonSchema.input({ target: "draft-07", libraryOptions: { unrepresentable: "any" } }) as JsonObject;
  }
  return vendor === "zod" ? (await import("./zod-schema.js")).zodAsJsonSchema(schema) : undefined;
}
