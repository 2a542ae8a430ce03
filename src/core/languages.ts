import { extname } from "node:path";

/** File extensions, grouped by what can import what. */
const LANGUAGES = [
  "py pyx",
  "js mjs cjs jsx ts mts cts tsx",
  "rb",
  "php",
  "pl pm",
  "go",
  "rs",
  "java kt scala",
  "cs fs",
  "ex exs",
  "swift",
  "c h cc cpp hpp",
].map((list) => list.split(" "));
const SHELL = ["sh", "bash", "zsh", "ps1", "bat", "cmd"];

export const CODE_EXTENSIONS = [...LANGUAGES.flat(), ...SHELL];

/** The extensions of the code that this file may bring in; undefined if it is not code. A shell script can run any. */
export function languageOf(path: string): string[] | undefined {
  const extension = extname(path).slice(1);
  return SHELL.includes(extension) ? CODE_EXTENSIONS : LANGUAGES.find((list) => list.includes(extension));
}
