import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { print, writeOutput } from "../print.js";

const NEXT_STEPS = `
Next:
  npx trialgate run        run it
  npx trialgate baseline   freeze how well the agent does today, and commit the file
  npx trialgate gate       after each change: may it ship?`;

export default async function init(folder: string): Promise<number> {
  copyTemplate("first.eval.ts", join(folder, "first.eval.ts"));
  print(NEXT_STEPS);
  return 0;
}

/** Never overwrites: the file may be the user's own by now. */
function copyTemplate(name: string, target: string): void {
  const isThere = existsSync(target);
  if (!isThere) writeOutput(target, readFileSync(new URL(`../templates/${name}`, import.meta.url), "utf8"));
  print(isThere ? `Kept ${target}, which is already there.` : `Wrote ${target}`);
}
