import { isUtf8 } from "node:buffer";
import { windows1252fromString } from "@exodus/bytes/single-byte.js";
import type { Task } from "../../core/task.js";
import { decodeText } from "../../formats/text.js";
import { type Place, type Slot, type Source, slotFor, spelledLike, type TaskEditor, UnsafeEdit } from "./editor.js";

export interface Span {
  start: number;
  end: number;
}

/** Text in place of a span. Its line ends are `\n`, and become the file's own. */
export interface Splice extends Span {
  text: string;
}

/** A file of one format, parsed so that every part knows where it stands. */
export interface Parsed {
  slotsOf(task: Place): (Slot & Span)[];
  append(task: Task): { splices: Splice[]; added?: string[] };
}

const AFTER_ITEM = /^(?:\s|\/\*[^*]*\*\/)*(?:(,)(?:\s|\/\*[^*]*\*\/)*)?(?:\/\/.*|#.*)?$/;

export function textEditor(parse: (text: string, source: Source) => Parsed): TaskEditor {
  return {
    change(source, changes) {
      const text = decodeText(source.bytes);
      const { slotsOf } = parse(text, source);
      const found = changes.flatMap((change) => {
        const slot = slotFor(slotsOf(change), change);
        const word = slot?.text.trim() ?? "";
        const at = slot ? text.slice(slot.start, slot.end).lastIndexOf(word) : -1;
        if (!slot || !word || at < 0) return [];
        const start = slot.start + at;
        return { change, start, end: start + word.length, text: spelledLike(word, change.to) };
      });
      const edited = spliced(text, found);
      const made = found.map(({ change }) => change);
      return { bytes: encodedLike(source.bytes, edited), diff: diffOf(source.file, text, edited), made };
    },
    append(source, task) {
      const text = decodeText(source.bytes);
      const { splices, added } = parse(text, source).append(task);
      return { bytes: encodedLike(source.bytes, spliced(text, splices)), added };
    },
  };
}

export function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

export function spliced(text: string, splices: Splice[]): string {
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  let [edited, done] = ["", 0];
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    edited += text.slice(done, splice.start) + splice.text.replaceAll("\n", lineEnd);
    done = splice.end;
  }
  return edited + text.slice(done);
}

/** What stands between the start of its line and this position. */
export function lineBefore(text: string, at: number): string {
  return text.slice(Math.max(text.lastIndexOf("\n", at - 1), text.lastIndexOf("\r", at - 1)) + 1, at);
}

export function lineAfter(text: string, at: number): string {
  return /^[^\r\n]*/.exec(text.slice(at))?.[0] ?? "";
}

/** Adds lines below the last one before `end` that is not blank. */
export function belowLine(text: string, end: number, lines: string): Splice {
  const last = text.slice(0, end).trimEnd().length;
  return insertion(last + lineAfter(text, last).length, `\n${lines}`);
}

/** Adds an item to a list in brackets, laid out like its last. `write` gets the step of indentation, or "" for one line. */
export function afterLastItem(text: string, last: Span, write: (step: string) => string): Splice[] {
  const before = lineBefore(text, last.start);
  const indent = /^[ \t]*/.exec(before)?.[0] ?? "";
  const inner = /[\r\n]([ \t]+)/.exec(text.slice(last.start, last.end))?.[1] ?? "";
  const item = write(inner.slice(indent.length)).replaceAll("\n", `\n${indent}`);
  if (before !== indent) return [insertion(last.end, `, ${item}`)];
  // A trailing comma, and comments, stay with the item that they belong to.
  const [rest = "", comma] = AFTER_ITEM.exec(lineAfter(text, last.end)) ?? [];
  const below = insertion(last.end + rest.length, `\n${indent}${item}${comma ?? ""}`);
  return comma ? [below] : [insertion(last.end, ","), below];
}

/** The text in the encoding that `original` has, with its byte order mark if it has one. */
export function encodedLike(original: Uint8Array, text: string): Uint8Array {
  const mark = Buffer.from(original.subarray(0, 3)).toString("hex");
  const encode = (content: string): Uint8Array => {
    if (mark.startsWith("fffe")) return Buffer.from(`\ufeff${content}`, "utf16le");
    if (mark.startsWith("feff")) return Buffer.from(`\ufeff${content}`, "utf16le").swap16();
    if (mark === "efbbbf") return Buffer.from(`\ufeff${content}`);
    return isUtf8(original) ? Buffer.from(content) : inWindows1252(content);
  };
  if (Buffer.compare(encode(decodeText(original)), original) !== 0) {
    throw new UnsafeEdit("The file has bytes that are not valid in its encoding, and they would be lost.");
  }
  return encode(text);
}

function inWindows1252(text: string): Uint8Array {
  try {
    return windows1252fromString(text);
  } catch {
    throw new UnsafeEdit("The file's encoding, Windows-1252, lacks a character of the task. Save the file as UTF-8.");
  }
}

/** No line is added or lost, so they are compared one by one. A general diff slows down with the square of the changes. */
function diffOf(file: string, before: string, after: string): string {
  const edited = after.split(/\r\n?|\n/);
  const hunks = before
    .split(/\r\n?|\n/)
    .flatMap((old, at) => (old === edited[at] ? [] : { place: `-${at + 1} +${at + 1}`, old, text: edited[at] ?? "" }));
  return formatDiff(file, hunks);
}

export function formatDiff(file: string, hunks: { place: string; old: string; text: string }[]): string {
  const lines = hunks.map(({ place, old, text }) => `@@ ${place} @@\n-${old}\n+${text}\n`);
  return hunks.length > 0 ? `--- ${file}\n+++ ${file}\n${lines.join("")}` : "";
}
