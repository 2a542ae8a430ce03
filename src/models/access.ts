import { isSetupError, messageOf, SetupError } from "../core/errors.js";
import { redactText } from "../privacy/secrets.js";
import { causesOf, statusOf } from "./outage.js";

const NO_ACCESS = new Set<unknown>([401, 402, 403, 404]);
const SDK_CLASS = /^_?(?:OpenAIError|AnthropicError|AISDKError)$/;
const NO_KEY = /API key is missing|Missing credentials/;
/** The Anthropic SDK, LangChain and the AI SDK's gateway say so with a plain Error. */
const NO_KEY_IN_PLAIN_ERROR =
  /^(?:Could not resolve authentication method|(?:Anthropic|\w*OpenAI) API key not found|GatewayAuthenticationError)/;

/**
 * The bad setup behind what an agent threw. A model that cannot be reached as it is set up says nothing about the agent,
 * and no trial would fare better. A denial by any other service may well be the agent's doing.
 */
export function asSetupError(error: unknown, latestModelStatus: number | undefined): SetupError | undefined {
  const causes = causesOf(error);
  const known = causes.find((link) => isSetupError(link));
  if (isSetupError(known)) return known;
  const denial = causes.find(isDenial);
  if (!denial && !NO_ACCESS.has(latestModelStatus)) return undefined;
  const why = denial ? messageOf(denial) : `HTTP ${latestModelStatus}, and then: ${messageOf(error)}`;
  const message = `The agent could not use its model: ${redactText(why)}`;
  return new SetupError({ place: "agent", message, remedy: "Check the model's key, name and address." });
}

function isDenial(error: object): boolean {
  const said = String((error as Error).message);
  if (NO_KEY_IN_PLAIN_ERROR.test(said) || NO_KEY_IN_PLAIN_ERROR.test((error as Error).name)) return true;
  return isFromSdk(error) && (NO_ACCESS.has(statusOf(error)) || NO_KEY.test(said));
}

function isFromSdk(error: object): boolean {
  for (let each = Object.getPrototypeOf(error); each; each = Object.getPrototypeOf(each)) {
    if (SDK_CLASS.test(each.constructor?.name)) return true;
  }
  return false;
}
