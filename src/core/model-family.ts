/** Words in a model's name, and the family that they stand for. The first match wins. */
const FAMILIES: [family: string, words: RegExp][] = [
  ["Claude", /claude/],
  ["DeepSeek", /deepseek/],
  ["Gemini", /gemini|gemma/],
  ["Qwen", /qwen|\bqwq\b/],
  ["Llama", /(?<![a-z])(?:code|tiny)?llama/],
  ["Mistral", /(?:mis|mix|minis|magis|codes|devs|pix)tral/],
  ["Grok", /\bgrok/],
  ["Phi", /\bphi-?\d/],
  ["Command", /\bcommand-/],
  ["Nova", /\bnova-/],
  ["Kimi", /\bkimi/],
  ["GLM", /glm-?\d/],
  ["SmolLM", /smollm/],
  ["GPT", /gpt-?(?:\d|oss)|^o[1-9]\b|\bcodex\b/],
];

/** The family of a model, whoever hosts it. A name of no known family stands for itself, without its host or tag. */
export function modelFamily(name: string): string {
  const bare = name.toLowerCase().slice(name.lastIndexOf("/") + 1);
  return FAMILIES.find(([, words]) => words.test(bare))?.[0] ?? bare.replace(/:.*/, "");
}
