export interface Vendor {
  /** As the price table knows it. */
  name: string;
  url: string;
  /** Where its SDKs, LangChain and LiteLLM look for another address. The first is the vendor's own. */
  urlVariables: [string, ...string[]];
  keyVariables: [string, ...string[]];
}

export const VENDORS: Vendor[] = [
  {
    name: "openai",
    url: "https://api.openai.com/v1",
    urlVariables: ["OPENAI_BASE_URL", "OPENAI_API_BASE"],
    keyVariables: ["OPENAI_API_KEY"],
  },
  {
    name: "anthropic",
    url: "https://api.anthropic.com",
    urlVariables: ["ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"],
    keyVariables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
  },
  {
    name: "google",
    url: "https://generativelanguage.googleapis.com",
    urlVariables: ["GOOGLE_GEMINI_BASE_URL"],
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
  },
];

const STAND_IN_KEY = "trialgate-replay-key-0";

export const VENDOR_KEYS = VENDORS.flatMap(({ keyVariables }) => keyVariables);

/**
 * A stand-in for each of these keys that `env` lacks, since SDK clients refuse to start without one. An agent may choose
 * its vendor by the key that it finds, so all vendors get one only if nothing else is known.
 */
export function standInKeys(env: NodeJS.ProcessEnv, names: string[] = []): Record<string, string> {
  const isSet = (name: string): boolean => Boolean(env[name]?.trim());
  const isKnown = VENDOR_KEYS.some((name) => isSet(name) || names.includes(name));
  const usual = isKnown ? [] : VENDORS.map(({ keyVariables }) => keyVariables[0]);
  return Object.fromEntries([...usual, ...names].filter((name) => !isSet(name)).map((name) => [name, STAND_IN_KEY]));
}
