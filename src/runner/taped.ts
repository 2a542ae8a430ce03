import { existsSync } from "node:fs";
import type { Grade } from "../core/grade.js";
import type { Interruption, Trial } from "../core/trial.js";
import { isBrokenInvariant } from "../gate/hard-rules.js";
import { TapePlayer } from "../models/traffic/player.js";
import { TapeRecorder } from "../models/traffic/recorder.js";
import { onTape } from "../models/traffic/scope.js";
import { tapTraffic } from "../models/traffic/taps.js";
import type { PreparedSuite } from "../suites/prepared.js";
import { timedOut } from "./limits.js";
import { shownPath } from "./recording-files.js";
import type { RecordingKey, Recordings } from "./recordings.js";
import { ungradedTrial } from "./recover.js";
import { recordingsOf } from "./traffic.js";
import type { Go, TrialRequest } from "./trial.js";

type Play = (request: TrialRequest) => Promise<Go>;

/** One go at a trial, with its traffic recorded or replayed. */
export async function taped(suite: PreparedSuite, request: TrialRequest, play: Play): Promise<Go> {
  const { task, index, variant } = request;
  const key = { task, index, variant: variant === suite.outline.variants[0] ? undefined : variant };
  tapTraffic();
  if (request.traffic === "record") return record(suite, key, request, play);
  const { trial, isWorldBroken } = await replay(suite, key, request, play);
  return { trial: freeOfCharge(trial), isWorldBroken };
}

async function record(suite: PreparedSuite, key: RecordingKey, request: TrialRequest, play: Play): Promise<Go> {
  // Its process ended, and its traffic was lost with that.
  if (request.recording) return play(request);
  const recorder = new TapeRecorder(suite.options.replay ?? {});
  const go = await onTape(recorder, () => play(request));
  const { exchanges, isTroubled, keys } = recorder.finish();
  const { status, interruption } = go.trial;
  const recordings = recordingsOf(suite);

  const isCutOff = interruption?.kind === "outage" || interruption?.kind === "broken";
  // An agent may catch an outage and apologise, which makes a failure but no better recording.
  const isSpoiled = isTroubled && (status === "errored" || (status === "failed" && existsSync(recordings.fileOf(key))));
  if (isCutOff || isSpoiled) return go;

  const { seconds = 0 } = suite.limits;
  const timedOutAfter = interruption?.message === timedOut(seconds).message ? seconds : undefined;
  recordings.write({ ...key, seed: request.seed ?? 0, timedOutAfter, exchanges });
  noteKeys(recordings, keys);
  return go;
}

function noteKeys(recordings: Recordings, keys: string[]): void {
  const index = keys.length > 0 ? recordings.readIndex() : undefined;
  if (index && keys.some((name) => !index.keys.includes(name))) {
    recordings.writeIndex({ ...index, keys: [...index.keys, ...keys] });
  }
}

async function replay(suite: PreparedSuite, key: RecordingKey, request: TrialRequest, play: Play): Promise<Go> {
  const recordings = recordingsOf(suite);
  const recording = recordings.read(key);
  if (!recording) {
    const why = miss(`This trial has no recording (${shownPath(recordings.fileOf(key))}).`, suite);
    return { trial: ungradedTrial(request, why), isWorldBroken: false };
  }
  const { seed, exchanges, timedOutAfter } = recording;
  const { seconds = 0 } = suite.limits;
  const ranOut = timedOutAfter !== undefined && timedOutAfter >= seconds;
  const player = new TapePlayer(exchanges, suite.options.replay ?? {}, ranOut);
  const { trial, isWorldBroken } = await onTape(player, () => play({ ...request, seed }));

  const missed = player.miss ?? (trial.status === "passed" && !ranOut ? player.skippedWrite : undefined);
  if (missed !== undefined) {
    // What the agent did without its answer says nothing about it, unless that broke an invariant.
    const grades = trial.grades.filter(({ invariant }) => invariant);
    const status = grades.some(isBrokenInvariant) ? "failed" : "errored";
    const unscored = { score: undefined, trajectory: undefined, restsOnUncalibrated: undefined };
    return { trial: { ...trial, ...unscored, status, grades, interruption: miss(missed, suite) }, isWorldBroken };
  }
  // A replay is quick, which must not turn a trial that was too slow into a pass.
  return { trial: ranOut ? { ...trial, status: "failed", interruption: timedOut(seconds) } : trial, isWorldBroken };
}

function miss(what: string, { outline }: PreparedSuite): Interruption {
  const { file } = outline.info;
  const how = file === undefined ? "run(suite, { record: true })" : `npx trialgate run ${file} --record`;
  return { kind: "miss", message: `${what} To record again: ${how}` };
}

/** The limits have been checked by now, against what the same answers cost when they were recorded. */
function freeOfCharge(trial: Trial): Trial {
  const free = (grade: Grade): Grade => (grade.judged ? { ...grade, judged: { ...grade.judged, costUsd: 0 } } : grade);
  trial.replayed = { costUsd: trial.costUsd };
  trial.costUsd = 0;
  trial.user &&= { ...trial.user, costUsd: 0 };
  trial.grades = trial.grades.map(free);
  trial.retries &&= trial.retries.map((retry) => ({ ...retry, costUsd: 0 }));
  return trial;
}
