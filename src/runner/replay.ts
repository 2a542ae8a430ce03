import { type CallEntry, callsIn, type Transcript } from "../core/transcript.js";
import type { Interruption, Limits } from "../core/trial.js";
import { totalTokens } from "../core/usage.js";
import type { ToolContext, World } from "../environments/environment.js";
import { answerCall, recordAnswer } from "../environments/witness.js";
import type { PreparedTask } from "../suites/prepared.js";
import { type Attempt, interruptionFrom } from "./attempt.js";
import { overLimit } from "./limits.js";

/** Plays a recording's calls on a fresh world. What was said stays, and each call gets this world's answer. */
export async function replay(
  recording: Attempt,
  { tools, userTools }: PreparedTask,
  world: World,
  trial: ToolContext["trial"],
  limits: Limits,
): Promise<Attempt> {
  const context = { trial, signal: new AbortController().signal };
  const transcript: Transcript = [];
  let broken: Interruption | undefined;

  for (const entry of recording.transcript) {
    if (entry.type !== "call" || !reachedWorld(entry) || (entry.by && !userTools.has(entry.name))) {
      transcript.push(entry);
      continue;
    }
    const call: CallEntry = { ...entry, result: undefined, error: undefined };
    const answer = await answerCall(
      call.by ? userTools : tools,
      call.name,
      structuredClone(call.args),
      world.handle,
      context,
    );
    recordAnswer(call, answer);
    transcript.push(call);
    if (answer.status === "broken") broken ??= interruptionFrom(answer.error, "broken", `The tool ${call.name} broke`);
  }
  return { ...recording, transcript, interruption: recording.interruption ?? passedLimit(recording, limits) ?? broken };
}

function reachedWorld({ status, given, selfReported, fault, rejected, held }: CallEntry): boolean {
  return status !== "pending" && !given && !selfReported && !fault && !rejected && !held;
}

function passedLimit({ transcript, usage, costUsd, latencyMs }: Attempt, limits: Limits): Interruption | undefined {
  const calls = callsIn(transcript);
  return (
    overLimit(limits, "toolCalls", calls.length) ??
    overLimit(limits, "steps", calls.at(-1)?.step ?? 0) ??
    overLimit(limits, "tokens", usage ? totalTokens(usage) : 0) ??
    overLimit(limits, "costUsd", costUsd ?? 0) ??
    overLimit(limits, "seconds", (latencyMs ?? 0) / 1000)
  );
}
