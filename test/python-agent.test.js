import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { modelServer } from "./model-server.js";
import { callsOf } from "./outside-support.js";
import { refundModel } from "./refund-model.js";
import { project, root } from "./support.js";

const venv = join(root, "test/python/.venv");
/** Python takes a second or two to start, so all 30 run only with ALL_TASKS=1. */
const TASKS = process.env.ALL_TASKS ? [] : ["damaged", "not-mine", "german"].flatMap((id) => ["--task", id]);

test.skipIf(!existsSync(join(venv, "installed.txt")))(
  "the Python example records the same calls, outcome and tokens as the tool loop",
  { timeout: 300_000 },
  async () => {
    const { env } = await modelServer(refundModel);
    const recordOf = async (file, more) => {
      const { json, trials } = project();
      const { run } = await json(["run", join(root, "examples", file), "--trials", "1", ...TASKS], { ...env, ...more });
      expect(run).toMatchObject({ passed: TASKS.length / 2 || 30, failed: 0, errored: 0 });
      return (await trials())
        .map((trial) => {
          const { task, reply, usage, costUsd } = trial;
          // The shop stamps each new row with the time.
          const changes = JSON.stringify(trial.changes, (key, value) => (key === "created_at" ? undefined : value));
          const calls = callsOf(trial).map(({ name, args, status, result, step }) => ({
            name,
            args,
            status,
            result,
            step,
          }));
          return { task, reply, changes, calls, costUsd, tokens: [usage.inputTokens, usage.outputTokens] };
        })
        .sort((a, b) => a.task.localeCompare(b.task));
    };
    const [python, loop] = await Promise.all([
      recordOf("python/refunds.eval.ts", { PATH: join(venv, "bin") + delimiter + process.env.PATH }),
      recordOf("refunds/refunds.eval.ts", { REFUNDS_MODEL: "openai/gpt-4.1-mini" }),
    ]);
    expect(python).toEqual(loop);
  },
);
