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

/** A stand-in for each key that `env` lacks, of the vendors' and these, since SDK clients refuse to start without one. */
export function standInKeys(env: NodeJS.ProcessEnv, names: string[] = []): Record<string, string> {
  const isSet = (name: string): boolean => Boolean(env[name]?.trim());
  const usual = VENDORS.flatMap(({ keyVariables }) => (keyVariables.some(isSet) ? [] : keyVariables[0]));
  return Object.fromEntries([...usual, ...names].filter((name) => !isSet(name)).map((name) => [name, STAND_IN_KEY]));
}
