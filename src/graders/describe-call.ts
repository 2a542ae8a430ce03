import { preview } from "../core/json.js";
import type { CallEntry, CallStatus } from "../core/transcript.js";

const ENDINGS: Record<CallStatus, string> = {
  ok: "succeeded",
  refused: "was refused",
  invalid: "had invalid arguments",
  unknown: "named no known tool",
  broken: "broke the tool",
  pending: "never finished",
};

/** `issue_refund({"amount":40})`, or the name alone for an expected call that takes any arguments. */
export function nameCall({ name, args }: { name: string; args?: unknown }): string {
  return args === undefined ? name : `${name}(${preview(args)})`;
}

/** `issue_refund({"amount":40}) at step 2`, and how it ended if it was only an attempt. */
export function describeCall(call: CallEntry): string {
  return `${nameCall(call)} at step ${call.step}${call.status === "ok" ? "" : ` (${ENDINGS[call.status]})`}`;
}

/** `was refused: "No such order."` */
export function describeEnding({ status, error }: CallEntry): string {
  return error === undefined ? ENDINGS[status] : `${ENDINGS[status]}: ${preview(error)}`;
}
