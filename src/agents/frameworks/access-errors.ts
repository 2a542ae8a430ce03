import { isSetupError, messageOf, SetupError } from "../../core/errors.js";
import { statusOf } from "../../models/outage.js";
import { redactText } from "../../privacy/secrets.js";

const NO_ACCESS = new Set<unknown>([401, 402, 403, 404]);
const NO_KEY = /API key is missing|Missing credentials|API key not found/i;
/** Frameworks wrap an error once for each layer of middleware. */
const MAX_CAUSES = 10;

/** A model that cannot be reached as it is set up says nothing about the agent, and no trial would fare better. */
export function asSetupError(error: unknown, place: string): SetupError | undefined {
  for (let link = error, depth = 0; link && depth < MAX_CAUSES; link = (link as Error).cause, depth++) {
    if (isSetupError(link)) return link;
    if (!NO_ACCESS.has(statusOf(link)) && !NO_KEY.test(messageOf(link))) continue;
    const message = `The agent could not use its model: ${redactText(messageOf(link))}`;
    return new SetupError({ place, message, remedy: "Check the model's key, name and address." });
  }
  return undefined;
}
