import type { GraderInput } from "../core/grade.js";
import type { Instrument } from "./instrument.js";
import { asShown, materialFor, type Scene } from "./material.js";
import type { Poll, Readings } from "./poll.js";
import { eventsOf, render, replyAt, replyEvent, type Sections } from "./render.js";
import { NOTHING_SPENT } from "./tally.js";

/** What a judge is to read of a trial; or its answer, where that takes no model. */
export type Case = { shown?: Record<string, string> } & ({ readings: Readings } | { settled: Poll });

export function caseOf(instrument: Instrument, input: GraderInput, scene: Scene): Case {
  const { found, lacking } = materialFor(instrument, input.task, scene);
  const shown = asShown(found);
  if (instrument.needsReply && input.reply.trim() === "") {
    return { shown, settled: withoutAsking(instrument, "fail", "The agent gave no reply.") };
  }
  const hasSources = found.context || scene.tools.size > 0 || input.transcript.some(({ type }) => type === "call");
  const missing = lacking[0] ?? (instrument.kind === "groundedness" && !hasSources ? "sources" : undefined);
  if (missing) {
    const reason = `The judge needs the ${missing}, and this trial has none.`;
    return { shown, settled: withoutAsking(instrument, "unknown", reason) };
  }
  if (instrument.kind !== "pairwise") return { shown, readings: [render({ ...found, transcript: eventsOf(input) })] };

  const { reference = [], ...rest } = found;
  const last = replyAt(input.transcript);
  const earlier = input.transcript.filter((_, at) => at !== last);
  const shared = { ...rest, transcript: eventsOf({ transcript: earlier, reply: "" }) };
  return { shown, readings: inBothOrders(shared, [replyEvent(input.reply)], [replyEvent(String(reference[0]))]) };
}

export function inBothOrders(shared: Sections, candidate: object[], rival: object[]): Readings {
  return [
    render({ ...shared, first: candidate, second: rival }),
    render({ ...shared, first: rival, second: candidate }),
  ];
}

export function withoutAsking(
  { dimensions }: Instrument,
  status: "fail" | "unknown" | "error",
  reason: string,
  failScore = 0,
): Poll {
  const grades = dimensions.map(({ name }) => ({ name, status, score: status === "fail" ? failScore : null, reason }));
  return { ...NOTHING_SPENT, versions: [], retries: [], dimensions: grades, isWhole: true };
}
