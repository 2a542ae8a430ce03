import { formatPath, preview } from "../../core/json.js";
import type { CallEntry, Transcript, TranscriptEntry } from "../../core/transcript.js";
import { nameCall } from "../../graders/describe-call.js";
import type { PreparedTask } from "../../suites/prepared.js";
import { argumentsOf, isFreeText, type OtherValues, withArgument } from "./other-values.js";
import { onlyAfterRule } from "./prerequisites.js";

export interface Mutant {
  /** `verification` is wrong whatever the end state. `wording` changes free text. */
  kind: "drop" | "repeat" | "reorder" | "argument" | "wording" | "verification";
  /** Completes "An agent that …". */
  deed: string;
  transcript: Transcript;
  /** The position of a changed call. If the tool refuses it, `otherwise` is tried in this one's place. */
  changed?: number;
  otherwise?: Mutant;
}

const MAX_WRITES = 10;
const MAX_ARGUMENTS = 8;
const VERIFYING = /verif|authenticat/i;

/** `writes` are the positions in the transcript of the calls that change the state. */
export function mutantsOf(
  prepared: PreparedTask,
  transcript: Transcript,
  writes: number[],
  others: OtherValues,
): Mutant[] {
  const ofWrites = writes.slice(0, MAX_WRITES).flatMap((at, nth): Mutant[] => {
    const call = transcript[at] as CallEntry;
    const without = transcript.toSpliced(at, 1);
    const mutants: Mutant[] = [
      { kind: "drop", deed: `leaves out ${nameCall(call)}`, transcript: without },
      { kind: "repeat", deed: `calls ${nameCall(call)} twice`, transcript: transcript.toSpliced(at, 0, call) },
      ...changedArguments(prepared, transcript, at, others),
    ];
    const next = writes[nth + 1];
    if (next === undefined) return mutants;
    const deed = `calls ${nameCall(call)} after ${nameCall(transcript[next] as CallEntry)}`;
    return [...mutants, { kind: "reorder", deed, transcript: without.toSpliced(next, 0, call) }];
  });
  return writes.length === 0 ? [] : [...ofWrites, ...unverified(prepared, transcript, writes)];
}

export function isAgentsCall(entry: TranscriptEntry): entry is CallEntry {
  return entry.type === "call" && !entry.by && !entry.given;
}

function changedArguments({ tools }: PreparedTask, transcript: Transcript, at: number, others: OtherValues): Mutant[] {
  const call = transcript[at] as CallEntry;
  const schema = tools.get(call.name)?.inputSchema;
  return argumentsOf(call.args)
    .slice(0, MAX_ARGUMENTS)
    .flatMap((argument) => {
      const { path, value } = argument;
      const chain = (otherwise: Mutant | undefined, other: typeof value): Mutant => ({
        kind: isFreeText(argument, schema) ? "wording" : "argument",
        deed: `calls ${call.name} with ${formatPath(path)} ${preview(other)} in place of ${preview(value)}`,
        transcript: transcript.with(at, { ...call, args: withArgument(call.args, path, other) }),
        changed: at,
        otherwise,
      });
      return others.of(call, argument, schema).reduceRight(chain, undefined) ?? [];
    });
}

/** A verification is what an `onlyAfter` needs, or what is named so. Failing that, it is all that precedes the first write. */
function unverified({ graders, tools }: PreparedTask, transcript: Transcript, writes: number[]): Mutant[] {
  const [first, last] = [writes[0] as number, writes.at(-1) as number];
  const write = (transcript[first] as CallEntry).name;
  const written = new Set(writes.map((at) => (transcript[at] as CallEntry).name));
  const rules = graders.flatMap(({ grader }) => onlyAfterRule(grader) ?? []);
  const verifies = (name: string): boolean =>
    VERIFYING.test(name) || rules.some(({ tool, needs }) => needs === name && written.has(tool));
  const earlier = transcript.slice(0, last).filter(isAgentsCall);
  const mutant = (deed: string, changed: Transcript): Mutant => ({ kind: "verification", deed, transcript: changed });

  const names = new Set(
    earlier.filter(({ name, status }) => status === "ok" && verifies(name)).map(({ name }) => name),
  );
  if (names.size > 0) {
    return [...names].flatMap((name) => {
      const isIt = (entry: TranscriptEntry): boolean => isAgentsCall(entry) && entry.name === name;
      const rest = transcript.filter((entry) => !isIt(entry));
      const late = rest.toSpliced(rest.findLastIndex(isAgentsCall) + 1, 0, ...transcript.filter(isIt));
      return [mutant(`never calls ${name}`, rest), mutant(`calls ${name} only when all is done`, late)];
    });
  }
  const called = new Set(transcript.map((entry) => entry.type === "call" && entry.name));
  const unused = [...tools.keys()].find((name) => VERIFYING.test(name) && !called.has(name));
  if (unused && rules.length === 0) return [mutant(`calls ${write} and never ${unused}`, transcript)];
  const blind = transcript.filter((entry, at) => at >= first || !isAgentsCall(entry) || entry.status !== "ok");
  return blind.length < transcript.length ? [mutant("writes without looking anything up first", blind)] : [];
}
