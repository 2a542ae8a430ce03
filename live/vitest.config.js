import { defineConfig } from "vitest/config";
import base from "../vitest.config.js";

const HOUR = 3_600_000;

export default defineConfig({
  ...base,
  // One file at a time, since a model takes every core.
  test: { include: ["live/*.live.js"], fileParallelism: false, testTimeout: HOUR, hookTimeout: HOUR },
});
