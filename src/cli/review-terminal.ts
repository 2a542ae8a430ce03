import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isSetupError, SetupError } from "../core/errors.js";
import type { Task } from "../core/task.js";
import type { Draft } from "../curation/drafts.js";
import type { Review } from "../curation/review.js";
import { parseJson } from "../formats/json-text.js";
import { readTextFile } from "../formats/text.js";
import { redacted } from "../privacy/secrets.js";
import { draftPage } from "../reports/review.js";
import { inform, print, printError, terminalStyle } from "./print.js";
import { type Choice, openPrompt } from "./prompt.js";

export interface Decided {
  accepted: string[];
  rejected: string[];
}

const ANSWERS = (["accept", "edit", "reject", "skip", "quit"] as const).map(
  (word): Choice<typeof word> => [word.charAt(0), word, word],
);

/** Shows the drafts one by one, and saves each decision before the next. */
export async function reviewInTerminal(review: Review): Promise<Decided> {
  const decided: Decided = { accepted: [], rejected: [] };
  const skipped = new Set<string>();
  /** By draft: an edit that could not be saved, to go on from. */
  const unsaved = new Map<string, string>();
  const open = async (): Promise<Draft[]> => (await review.waiting()).filter(({ task }) => !skipped.has(task.id));
  for (;;) {
    const drafts = await open();
    const [draft] = drafts;
    if (!draft) return decided;
    const { id } = draft.task;
    const done = decided.accepted.length + decided.rejected.length + skipped.size;
    const title = `── ${review.suiteName}: draft ${done + 1} of ${done + drafts.length} ──`;
    print(`\n${draftPage(title, redacted(draft), terminalStyle())}\n`);
    // Open only while asking: an editor needs the terminal, and a key typed ahead must not accept an unseen draft.
    const prompt = openPrompt();
    const answer = (await prompt.choose(ANSWERS).finally(prompt.close)) ?? "quit";
    if (answer === "quit") return decided;
    try {
      if (answer === "skip") skipped.add(id);
      else if (!isDeepStrictEqual((await open())[0], draft)) inform("The draft has changed. Here it is again.");
      else if (answer === "edit") await edit(review, draft.task, unsaved);
      else {
        await review[answer](id);
        decided[`${answer}ed`].push(id);
      }
    } catch (error) {
      if (!isSetupError(error)) throw error;
      printError(error.message);
    }
  }
}

async function edit(review: Review, task: Task, unsaved: Map<string, string>): Promise<void> {
  const editor = process.env.VISUAL || process.env.EDITOR;
  if (!editor) return inform(`Set EDITOR, or change the draft in ${review.file} and then type e to see it again.`);
  const text = await inEditor(editor, unsaved.get(task.id) ?? `${JSON.stringify(task, null, 2)}\n`);
  unsaved.set(task.id, text);
  await review.edit(task.id, parseJson(text, "your edit") as Task);
  unsaved.delete(task.id);
}

async function inEditor(editor: string, text: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "trialgate-draft-"));
  try {
    const file = join(folder, "task.json");
    writeFileSync(file, text);
    // The editor is a command line, such as `code --wait`. The path goes by a variable, so that it stays text.
    const path = process.platform === "win32" ? "%TRIALGATE_DRAFT%" : "$TRIALGATE_DRAFT";
    const env = { ...process.env, TRIALGATE_DRAFT: file };
    const { status } = spawnSync(`${editor} "${path}"`, { shell: true, stdio: "inherit", env });
    if (status === 0) return await readTextFile(file);
    throw new SetupError({
      message: `The editor "${editor}" failed, so the draft is as it was.`,
      remedy: "Check EDITOR.",
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
