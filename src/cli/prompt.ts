import { createInterface } from "node:readline";
import { print } from "./print.js";

export type Choice<Answer> = [key: string, word: string, answer: Answer];

export interface Prompt {
  /** Asks until one of the choices is typed. Resolves to undefined after Ctrl-C or the end of input. */
  choose<Answer>(choices: Choice<Answer>[], remark?: string): Promise<Answer | undefined>;
  close(): void;
}

export function hasTerminal(): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true;
}

export function openPrompt(): Prompt {
  const terminal = createInterface({ input: process.stdin, output: process.stdout, historySize: 0 });
  const lines = terminal.on("SIGINT", () => terminal.close())[Symbol.asyncIterator]();
  let isOpen = true;
  terminal.on("close", () => {
    isOpen = false;
  });
  return {
    async choose(choices, remark) {
      const offer = choices.map(([key, word]) => `[${key}] ${word}`).join("  ");
      terminal.setPrompt(`${offer}${remark ? `  ${remark}` : ""} > `);
      for (;;) {
        if (isOpen) terminal.prompt();
        const { done, value } = await lines.next();
        if (done) return undefined;
        const typed = value.trim().toLowerCase();
        const chosen = choices.find(([key, word, answer]) => [key, word, String(answer)].includes(typed));
        if (chosen) return chosen[2];
        print("Type one of the letters, then Enter.");
      }
    },
    close: () => terminal.close(),
  };
}
