import { machineLock } from "../../environments/machine-lock.js";
import { realPathOf } from "../../suites/replace-file.js";

/** Lets one command at a time edit a file. Whatever the edit goes by must be read inside `work`. */
export async function whileLocked<T>(file: string, work: () => Promise<T>): Promise<T> {
  const release = await machineLock(await realPathOf(file))();
  return work().finally(release);
}
