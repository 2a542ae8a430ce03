import { posix } from "node:path";
import { unzipSync } from "fflate";
import { SaxesParser } from "saxes";
import { SetupError } from "../core/errors.js";
import { decodeText } from "./text.js";

export type Attributes = Record<string, string | undefined>;

/** By the name of an element, without its prefix: what to do at its end. `text` is what it holds, if it is a leaf. */
export type Visitors = Record<string, (attributes: Attributes, text: string, parent?: Element) => void>;

interface Element {
  name: string;
  attributes: Attributes;
}

export interface Archive {
  visit(part: string, visitors: Visitors): void;
  /** The parts that a part refers to. Those of "" are the archive's own. */
  linksOf(part: string): { id?: string; type: string; part: string }[];
}

const MAX_UNPACKED_MEGABYTES = 200;

/** A workbook is a ZIP archive of XML parts. */
export function openArchive(bytes: Uint8Array, file: string): Archive {
  let unpacked = 0;
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!/\.(xml|rels)$/i.test(name)) return false;
      unpacked += originalSize;
      if (unpacked <= MAX_UNPACKED_MEGABYTES * 1024 * 1024) return true;
      const message = `Unpacked, the workbook is larger than the limit of ${MAX_UNPACKED_MEGABYTES} MB.`;
      throw new SetupError({ file, message, remedy: "Save it as CSV." });
    },
  });
  const byName = new Map(Object.entries(parts).map(([name, xml]) => [name.replaceAll("\\", "/").toLowerCase(), xml]));

  const visit: Archive["visit"] = (part, visitors) => {
    const xml = byName.get(part.toLowerCase());
    if (!xml) throw new Error(`it has no part ${part}`);
    walk(decodeText(xml), visitors);
  };
  const linksOf: Archive["linksOf"] = (part) => {
    const { dir, base } = posix.parse(part);
    const links: ReturnType<Archive["linksOf"]> = [];
    visit(posix.join(dir, "_rels", `${base}.rels`), {
      Relationship: ({ Id: id, Type = "", Target = "" }) =>
        links.push({ id, type: posix.basename(Type), part: posix.resolve("/", dir, Target).slice(1) }),
    });
    return links;
  };
  return { visit, linksOf };
}

function walk(xml: string, visitors: Visitors): void {
  const parser = new SaxesParser();
  const open: Element[] = [];
  let text = "";
  const addText = (more: string): void => {
    text += more;
  };
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("opentag", ({ name, attributes }) => {
    open.push({ name: name.slice(name.indexOf(":") + 1), attributes });
    text = "";
  });
  parser.on("closetag", () => {
    const { name, attributes } = open.pop() as Element;
    visitors[name]?.(attributes, text, open.at(-1));
  });
  parser.write(xml).close();
}
