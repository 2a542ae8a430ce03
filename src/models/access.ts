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
  for (const link of causesOf(error)) {
    if (isSetupError(link)) return link;
    const [status, said] = [statusOf(link), messageOf(link)];
    const isDenied = NO_ACCESS.has(status) && (status === latestModelStatus || isFromSdk(link));
    const lacksKey =
      (NO_KEY.test(said) && isFromSdk(link)) ||
      [said, (link as Error).name].some((text) => NO_KEY_IN_PLAIN_ERROR.test(text));
    if (!isDenied && !lacksKey) continue;
    const message = `The agent could not use its model: ${redactText(said)}`;
    return new SetupError({ place: "agent", message, remedy: "Check the model's key, name and address." });
  }
  return undefined;
}

function isFromSdk(error: object): boolean {
  for (let each = Object.getPrototypeOf(error); each; each = Object.getPrototypeOf(each)) {
    if (SDK_CLASS.test(each.constructor?.name)) return true;
  }
  return false;
}
