import { redacted } from "../../privacy/secrets.js";
import { withoutSecretFields } from "./credentials.js";
import type { Body } from "./exchange.js";
import { jsonIn } from "./model-calls.js";

/**
 * A request or response without secrets. In a model's traffic a field such as `password` is part of the conversation,
 * and tools must get it again; anywhere else it is a credential.
 */
export function scrubbed<Part extends Body>(part: Part, isModels: boolean): Part {
  if (isModels) return redacted(part);
  const json = part.lines ? jsonIn(part.lines.join("\n")) : part.json;
  const clean = json === undefined ? undefined : withoutSecretFields(json);
  const hasChanged = JSON.stringify(clean) !== JSON.stringify(json);
  return redacted(hasChanged ? { ...part, lines: undefined, json: clean } : part);
}
