import { SetupError } from "../core/errors.js";
import { isObject } from "../core/json.js";
import type { Run } from "../core/run.js";
import type { Trial } from "../core/trial.js";
import { benchmarkRun } from "./benchmark-run.js";
import { readExport } from "./export-reader.js";
import { structureOrText } from "./json-text.js";
import { readLines } from "./lines.js";
import { isTauBench, readTauBench } from "./tau-bench.js";
import { isTau2Bench, readTau2Bench } from "./tau2-bench.js";
import { readJsonFile } from "./text.js";

export interface Recording {
  run: Run;
  /** May throw a SetupError as late as its end, so nothing read from it counts before that. */
  trials: AsyncIterable<Trial>;
}

const BENCHMARKS = [
  { recognises: isTauBench, read: readTauBench },
  { recognises: isTau2Bench, read: readTau2Bench },
];

/** Reads a file as one run, recognising the format from the content. */
export async function readRecording(file: string): Promise<Recording> {
  const exported = await readExport(file);
  if (exported) return exported;

  const document = (await isJsonLines(file)) ? undefined : await readJsonFile(file);
  const benchmark = BENCHMARKS.find(({ recognises }) => recognises(document));
  if (!benchmark) {
    const isBaseline = isObject(document) && document.format === "trialgate-baseline";
    throw new SetupError({
      file,
      message: isBaseline ? "This is a baseline, which holds no trials." : "This is not a recording in a known format.",
      remedy: "Name a file written by `trialgate export`, or a result file of τ-bench or τ²-bench.",
    });
  }
  const { run, trials } = benchmarkRun(benchmark.read(document, file), file);
  return {
    run,
    trials: {
      async *[Symbol.asyncIterator]() {
        yield* trials;
      },
    },
  };
}

/** Whether a whole JSON value on the first line is followed by more, so that "not valid JSON" would mislead. */
async function isJsonLines(file: string): Promise<boolean> {
  let first: string | undefined;
  for await (const { text } of readLines(file)) {
    if (first !== undefined) return isObject(structureOrText(first));
    first = text;
  }
  return false;
}
