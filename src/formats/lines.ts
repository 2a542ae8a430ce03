import { createReadStream } from "node:fs";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { decodeText, MAX_TEXT_BYTES, sizeOf, tooLarge, unreadable } from "./text.js";

export interface Line {
  text: string;
  /** Counts from 1. */
  line: number;
}

const LINE_FEED = 0x0a;

/** The lines of a file that are not blank, holding one in memory at a time. */
export async function* readLines(file: string): AsyncGenerator<Line> {
  await sizeOf(file);
  let parts: Uint8Array[] = [];
  let size = 0;
  let line = 1;
  for await (const chunk of splittableChunks(file)) {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(LINE_FEED, start);
      const part = chunk.subarray(start, end === -1 ? undefined : end);
      parts.push(part);
      size += part.length;
      if (size > MAX_TEXT_BYTES) throw tooLarge(file, line);
      if (end === -1) break;
      const text = decodeText(Buffer.concat(parts)).trim();
      if (text !== "") yield { text, line };
      [parts, size, line, start] = [[], 0, line + 1, end + 1];
    }
  }
}

/** The file's bytes and a closing line feed. UTF-16 becomes UTF-8, since its line feed is not a byte of its own. */
async function* splittableChunks(file: string): AsyncGenerator<Buffer> {
  let utf16: InstanceType<typeof TextDecoder> | null | undefined;
  try {
    for await (const chunk of createReadStream(file)) {
      if (utf16 === undefined) {
        const encoding = getBOMEncoding(chunk);
        utf16 = encoding?.startsWith("utf-16") ? new TextDecoder(encoding) : null;
      }
      yield utf16 ? Buffer.from(utf16.decode(chunk, { stream: true })) : chunk;
    }
  } catch (error) {
    throw unreadable(file, error);
  }
  yield Buffer.of(LINE_FEED);
}
