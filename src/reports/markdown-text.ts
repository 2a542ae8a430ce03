import type { Fact } from "./facts.js";
import { withoutRunnerCommands } from "./plain-text.js";
import { oneLine } from "./text.js";

/** A code block whose fence is longer than any run of backticks inside it. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

/** Anyone's text within a line. Hosts link mentions, references and URLs even when escaped, so a word joiner splits them. */
export function inline(text: string): string {
  return oneLine(text, 1000)
    .replace(/[\\`*_[\]<>&|~$#]/g, "\\$&")
    .replace(/@(?!(?<=^pass@)\d+ )|[#!](?=\d)|:(?=\/\/)|\bwww(?=\.)/gi, "$&&#8288;");
}

/** A table of facts, headed by their run. */
export function factsTable(run: string, facts: Fact[]): string {
  const rows = facts.map(({ label, parts }) => `| **${label}** | ${parts.map(inline).join(" · ")} |`);
  return [`| Run | ${inline(run)} |`, "| :-- | :-- |", ...rows].join("\n");
}

/** The finished Markdown, with an empty line between blocks. */
export function joinBlocks(blocks: string[]): string {
  return withoutRunnerCommands(`${blocks.join("\n\n")}\n`);
}
