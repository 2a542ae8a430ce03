import { basename, join, resolve } from "node:path";
import { isSetupError, SetupError } from "../core/errors.js";
import type { Note } from "../core/result.js";
import { standInKeys } from "../models/traffic/vendors.js";
import type { PreparedSuite } from "../suites/prepared.js";
import type { Lane } from "./lane.js";
import { shownPath } from "./recording-files.js";
import { type RecordingKey, Recordings, type RecordingsIndex } from "./recordings.js";
import type { RunSettings } from "./run-settings.js";

const chosen = new WeakMap<PreparedSuite, Recordings>();

/** `evals/refunds.eval.ts` keeps its recordings in `evals/refunds.recordings/`. */
export function recordingsBeside(evalFile: string): Recordings {
  return new Recordings(resolve(evalFile.replace(/(?:\.eval)?\.\w+$/, ".recordings")));
}

export function recordingsOf(suite: PreparedSuite): Recordings {
  return chosen.get(suite) ?? recordingsBeside(join(suite.baseDir, basename(String(suite.outline.info.file))));
}

/** For a suite that was not loaded from an eval file. */
export function keepRecordingsIn(suite: PreparedSuite, recordings: Recordings): void {
  chosen.set(suite, recordings);
}

/** A run's settings with what follows from its recordings, and the stand-ins for keys that it needs. */
export function withRecordings<Settings extends RunSettings>(
  recordings: Recordings,
  given: Settings,
): { settings: Settings; keys: Record<string, string> } {
  // Recording again keeps the seed, so that only what has changed shows in the diff.
  if (given.record) return { settings: { ...given, seed: given.seed ?? intactIndex(recordings)?.seed }, keys: {} };

  const file = shownPath(recordings.folder);
  if (recordings.trialFiles().length === 0) {
    if (!given.replay) return { settings: given, keys: {} };
    throw new SetupError({ file, message: "There are no recordings to replay.", remedy: "Make them with --record." });
  }
  const index = recordings.readIndex();
  if (index && given.seed !== undefined && given.seed !== index.seed) {
    throw new SetupError({
      file,
      message: `These recordings were made with the seed ${index.seed}, and a replay cannot use another.`,
      remedy: "Leave out --seed, or run without the recordings with --no-replay.",
    });
  }
  const trials = given.trials ?? (given.tier === "commit" ? undefined : index?.trials);
  return {
    settings: { ...given, replay: true, seed: index?.seed, trials },
    keys: standInKeys(process.env, index?.keys),
  };
}

/** Writes now, so that a folder which cannot be written costs no trial. Gives the step that follows the last one. */
export function startRecording(recordings: Recordings, lanes: Lane[], variants: string[]): () => Note[] {
  const [{ run }] = lanes as [Lane];
  recordings.writeIndex(intactIndex(recordings) ?? { seed: run.seed ?? 0, trials: run.trialsPerTask ?? 1, keys: [] });
  return () => endRecording(recordings, lanes, variants);
}

/** After a run of every task, its recordings are the only ones. `variants` are all of the suite's. */
function endRecording(recordings: Recordings, lanes: Lane[], variants: string[]): Note[] {
  const [{ run }] = lanes as [Lane];
  const trials = run.trialsPerTask ?? 1;
  const keysOf = (variant: string | undefined): RecordingKey[] =>
    run.tasks.flatMap(({ id }) => Array.from({ length: trials }, (_, index) => ({ task: id, index, variant })));

  const isFinished = lanes.every((lane) => lane.trials.size >= run.tasks.length * trials);
  if (isFinished && !run.skippedTasks && run.onlyIndex === undefined && !run.challenger) {
    recordings.removeAllBut([undefined, ...variants.slice(1)].flatMap(keysOf));
    recordings.writeIndex({ keys: [], ...intactIndex(recordings), seed: run.seed ?? 0, trials });
  }
  return [{ rule: "recorded", message: outcomeOf(recordings, lanes, variants) }];
}

function outcomeOf(recordings: Recordings, lanes: Lane[], [own]: string[]): string {
  const trials = lanes.flatMap(({ run, trials }) =>
    Array.from(trials.values(), ({ task, index, status }) => ({
      task,
      index,
      status,
      variant: run.variant === own ? undefined : run.variant,
    })),
  );
  const scored = trials.filter(({ status }) => status !== "errored");
  const isSilent =
    scored.length > 0 && scored.every((key) => unlessDamaged(() => recordings.read(key))?.exchanges.length === 0);
  return [
    `The recordings are in ${shownPath(recordings.folder)}. Commit them.`,
    ...(scored.length < trials.length ? ["A trial that met an outage was not recorded; --resume tries it again."] : []),
    ...(isSilent
      ? ["They hold no request: if the agent calls a model, it does so by a way that a replay cannot stop."]
      : []),
  ].join(" ");
}

/** Recording is how a damaged index is mended. */
function intactIndex(recordings: Recordings): RecordingsIndex | undefined {
  return unlessDamaged(() => recordings.readIndex());
}

function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isSetupError(error)) return undefined;
    throw error;
  }
}
