import type { CheckOptions, CheckResult } from "../../core/check.js";
import type { Suite } from "../../suites/suite.js";

/** Tests the suite itself, in this process. It runs no agent, asks no model and writes no file. */
export async function check(suite: Suite, options: CheckOptions = {}): Promise<CheckResult> {
  return (await import("./library.js")).check(suite, options);
}
