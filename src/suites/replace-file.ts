import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf, SetupError } from "../core/errors.js";

/** Replaces a file in one step, so that a kill never leaves half of it. */
export async function replaceFile(file: string, content: string | Uint8Array, remedy: string): Promise<void> {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(draft, content);
    await rename(draft, file);
  } catch (error) {
    throw new SetupError({ file, message: `It cannot be written: ${messageOf(error)}`, remedy });
  }
}
