import type { CheckFinding } from "../core/check.js";
import { groupBy } from "../core/groups.js";
import { type Layout, pack } from "./layout.js";
import { count } from "./numbers.js";
import { cut, oneLine, wrap } from "./text.js";

const INDENT = "    ";
const MAX_MESSAGE_LENGTH = 1000;
/** For each rule: how many different messages are shown, and how many places of each. */
const SHOWN = { fault: { messages: 20, places: 50 }, advice: { messages: 5, places: 30 } };
const ALL = { messages: Number.POSITIVE_INFINITY, places: Number.POSITIVE_INFINITY };

/** One section for each rule. The findings have the same level. */
export function findingSections(findings: CheckFinding[], layout: Layout, showsAll: boolean): string[][] {
  return Array.from(
    groupBy(findings, ({ rule }) => rule),
    ([rule, ofRule]) => section(rule, ofRule, layout, showsAll),
  );
}

function section(rule: string, findings: CheckFinding[], { colors, width }: Layout, showsAll: boolean): string[] {
  const { level } = findings[0] as CheckFinding;
  const shown = showsAll ? ALL : SHOWN[level];
  const room = width - INDENT.length;
  const groups = [...groupBy(findings, ({ message }) => message)].slice(0, shown.messages);
  const remedy = groups.length > 1 ? commonEnding(groups.map(([message]) => message)) : "";
  const paragraph = (text: string): string[] => (text === "" ? [] : wrap(cut(text.trim(), MAX_MESSAGE_LENGTH), room));

  const lines = groups.flatMap(([message, same]) => [
    ...pack(placesOf(same.slice(0, shown.places)), room).map(colors.cyan),
    ...paragraph(message.slice(0, message.length - remedy.length)),
  ]);
  const hidden = groups.reduce((left, [, same]) => left - Math.min(same.length, shown.places), findings.length);
  const more = hidden > 0 ? [colors.dim(`and ${count(hidden)} more, which --all shows`)] : [];
  const label = level === "fault" ? colors.red("Fault") : colors.yellow("Advice");
  const heading = `  ${label}  ${colors.bold(oneLine(rule, 60))}${findings.length > 1 ? ` (${count(findings.length)})` : ""}`;
  return [heading, ...[...lines, ...more, ...paragraph(remedy)].map((line) => INDENT + line)];
}

/** A file is named once for a run of its tasks. */
function placesOf(findings: CheckFinding[]): string[] {
  return findings.flatMap(({ task, file, line }, at) => {
    const isNamed = at > 0 && findings[at - 1]?.file === file;
    const where = isNamed ? line && `line ${line}` : file && `${file}${line ? `:${line}` : ""}`;
    if (task === undefined) return where || [];
    return `${isNamed || !where ? "" : `${where} `}"${oneLine(task, 80)}"${isNamed && where ? ` (${where})` : ""}`;
  });
}

/** The last sentences that all share, which is where a message has its remedy. */
function commonEnding([first = "", ...others]: string[]): string {
  const starts = Array.from(first.matchAll(/(?<=[.!?]\s|\n)\S/g), ({ index }) => index);
  const endings = starts.map((start) => first.slice(start));
  return endings.find((ending) => others.every((other) => other.endsWith(ending))) ?? "";
}
