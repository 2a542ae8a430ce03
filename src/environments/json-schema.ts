import { Ajv, type ErrorObject, type Options } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import type { Validate } from "./tool.js";

// Not strict: schemas written for model APIs carry keywords and formats of their own.
const OPTIONS: Options = { allErrors: true, strict: false, logger: false, addUsedSchema: false, validateSchema: false };

let draft7: Ajv | undefined;
let draft2020: Ajv | undefined;

/** Tasks often bring the same tools, and compiling one takes about a millisecond. */
const compiled = new Map<string, Validate>();

export function compileJsonSchema(schema: { [keyword: string]: unknown }): Validate {
  const text = JSON.stringify(schema);
  const known = compiled.get(text);
  if (known) return known;

  const ajv = validatorFor(schema);
  const keys = Object.keys(schema);
  if (keys.length > 0 && !keys.some((key) => key in ajv.RULES.keywords)) {
    throw new Error(
      'It has no JSON Schema keyword, so it would accept anything. Write { type: "object", properties: … }.',
    );
  }
  const accepts = ajv.compile(schema);
  const validate: Validate = (value) => (accepts(value) ? { value } : { issues: (accepts.errors ?? []).map(toIssue) });
  compiled.set(text, validate);
  return validate;
}

function validatorFor(schema: { $schema?: unknown }): Ajv {
  if (String(schema.$schema).includes("draft-0")) {
    draft7 ??= formats.default(new Ajv(OPTIONS));
    return draft7;
  }
  draft2020 ??= formats.default(new Ajv2020(OPTIONS));
  return draft2020;
}

function toIssue({ instancePath, message = "is not valid", params }: ErrorObject): { message: string; path: string[] } {
  const detail = params.additionalProperty ?? params.allowedValues?.join(", ");
  return { message: detail ? `${message}: ${detail}` : message, path: instancePath.split("/").slice(1) };
}
