import type { CheckFinding } from "../../core/check.js";
import type { Grade } from "../../core/grade.js";

export const fault = (rule: string, message: string): CheckFinding => ({ rule, level: "fault", message });
export const advice = (rule: string, message: string): CheckFinding => ({ rule, level: "advice", message });

export function quoted(names: Iterable<string>): string {
  return Array.from(names, (name) => `"${name}"`).join(", ");
}

/** Anyone's text, closed so that another sentence can follow. */
export function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

export function graderBreaks({ reason = "" }: Grade, on: string): string {
  return `On ${on}: ${sentence(reason)} Make it return a grade whatever the agent does.`;
}
