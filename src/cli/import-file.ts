import { readRecording } from "../formats/recording.js";
import { decodeSummary, encodeTrial } from "../store/encode.js";
import type { Store, TrialToSave } from "../store/store.js";
import type { StoredRun } from "./outcome.js";

const BATCH_CHARACTERS = 2_000_000;

/** Stores a recording as one run. The header goes in last, so a file that turns out to be damaged leaves no run. */
export async function importFile(file: string, store: Store): Promise<StoredRun> {
  const { run, trials } = await readRecording(file);
  const isNew = (await store.findRun(run.id)) === undefined;
  // Trials of a stored run cannot be taken back, so the file is first read to its end.
  if (!isNew) for await (const _ of (await readRecording(file)).trials);
  try {
    let batch: TrialToSave[] = [];
    let characters = 0;
    for await (const trial of trials) {
      const encoded = encodeTrial(trial);
      batch.push({ runId: run.id, summary: decodeSummary(encoded), encoded });
      characters += encoded.summary.length + encoded.detail.length;
      if (characters < BATCH_CHARACTERS) continue;
      await store.saveTrials(batch);
      [batch, characters] = [[], 0];
    }
    await store.saveTrials(batch);
  } catch (error) {
    if (isNew) await store.discardTrials(run.id);
    throw error;
  }
  await store.saveRun(run);
  return { run, trials: await store.summaries(run.id), store };
}
