import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createProgress } from "../src/reports/progress.ts";

const ERASE = "\r\u001b[2K";
const START = { done: 0, resumed: 0, expected: 100, passed: 0, failed: 0, errored: 0, spentUsd: null };

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubEnv("TERM", "xterm");
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

function display(terminal = {}, label = "shop") {
  const written = [];
  return { written, ...createProgress({ ...terminal, write: (text) => written.push(text) }, label) };
}

test("a run that ends at once shows no progress", () => {
  const { written, update, stop } = display({ isTTY: true });
  for (let done = 1; done <= 100; done++) update({ ...START, done });
  stop();
  vi.advanceTimersByTime(60_000);
  expect(written).toEqual([]);
});

test("a log gets occasional plain lines with spend, and a time left that resumed trials do not shorten", () => {
  const { written, update } = display();
  update({ ...START, done: 60, resumed: 50, failed: 2, spentUsd: 1.5 });
  vi.advanceTimersByTime(600_000);
  expect(written[0]).toBe("shop  60/100 trials · 2 failed · $1.50 spent · about 20 s left\n");
  expect(written.length).toBeLessThan(15);
});

test("a terminal gets one line that fits, stays below the agent's output, and is erased at the end", () => {
  const { written, update, print, stop } = display({ isTTY: true, columns: 50 }, "a long name ".repeat(9));
  update({ ...START, done: 1 });
  vi.advanceTimersByTime(250);
  print("::error::\u001b[31mboom\u0007");
  stop();
  const line = written[0].slice(ERASE.length);
  expect(line).toMatch(/^a long.*1\/100 trials · about 25 s left$/);
  expect(line.length).toBeLessThan(50);
  expect(written.slice(1)).toEqual([`${ERASE}: :error::boom\\u0007\n${line}`, ERASE]);
});
