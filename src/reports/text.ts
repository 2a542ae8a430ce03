import { isObject } from "../core/json.js";
import { count } from "./numbers.js";
import { plainText } from "./plain-text.js";

/** The first `length` code units or one fewer, so that no character is split. */
function head(text: string, length: number): string {
  const last = text.charCodeAt(length - 1);
  return text.slice(0, last >= 0xd800 && last <= 0xdbff ? length - 1 : length);
}

export function cut(text: string, maxLength: number): string {
  return text.length > maxLength ? `${head(text, Math.max(0, maxLength - 1))}…` : text;
}

/** Anyone's text as one safe line. */
export function oneLine(text: string, maxLength: number): string {
  // Cut first, so that megabytes cost no more than what is shown of them.
  const start = plainText(cut(text, maxLength * 4));
  return cut(start.replace(/\s+/g, " ").trim(), maxLength);
}

/** Anyone's text as safe lines of at most `width`, broken at a space or comma where that leaves a line half full. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (let rest of plainText(text).replaceAll("\t", "  ").split("\n")) {
    while (rest.length > width) {
      const start = rest.slice(0, width + 1);
      const end = [start.lastIndexOf(" "), start.lastIndexOf(",", width - 1) + 1].find((at) => at >= width / 2);
      const line = head(rest, end ?? width);
      lines.push(line.trimEnd());
      rest = rest.slice(line.length).trimStart();
    }
    lines.push(rest.trimEnd());
  }
  return lines;
}

/** The start of a text as a paragraph of at most `maxLines` safe lines. */
export function excerpt(text: string, width: number, maxLines: number): string[] {
  const lines = wrap(oneLine(text, width * maxLines), width);
  if (lines.length <= maxLines) return lines;
  return [...lines.slice(0, maxLines - 1), cut(`${lines[maxLines - 1]} ${lines[maxLines]}`, width)];
}

/** The first `max` items, and then how many were left out. */
export function firstOf<T>(items: readonly T[], max: number, describe: (item: T) => string): string[] {
  const shown = items.slice(0, max).map(describe);
  return items.length > max ? [...shown, `and ${count(items.length - max)} more`] : shown;
}

/** A value on one safe line, with fewer quotes than JSON. It reads no more of the value than it shows. */
export function compact(value: unknown, maxLength: number): string {
  let text = "";
  for (const piece of piecesOf(value, maxLength)) {
    text += piece;
    if (text.length > maxLength) break;
  }
  return cut(plainText(text), maxLength);
}

function* piecesOf(value: unknown, maxLength: number): Generator<string> {
  if (Array.isArray(value)) {
    yield "[";
    for (const [at, item] of value.entries()) {
      if (at > 0) yield ", ";
      yield* piecesOf(item, maxLength);
    }
    yield "]";
  } else if (isObject(value)) {
    yield "{";
    for (const [at, key] of Object.keys(value).entries()) {
      yield `${at > 0 ? ", " : ""}${/^[\w$]+$/.test(key) ? key : JSON.stringify(key)}: `;
      yield* piecesOf(value[key], maxLength);
    }
    yield "}";
  } else {
    yield JSON.stringify(typeof value === "string" ? cut(value, maxLength) : value) ?? "nothing";
  }
}
