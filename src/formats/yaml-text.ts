import { LineCounter, parseDocument, visit } from "yaml";
import { messageOf, SetupError } from "../core/errors.js";

/** Every scalar stays the text that was typed, so `no`, `01067` and `1.10` keep their spelling. */
export function parseYamlAsText(text: string, file: string): unknown {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { schema: "failsafe", lineCounter, prettyErrors: false });
  const remedy = "Correct the YAML. Put a text in quotes if it holds a colon or a #.";
  const [error] = document.errors;
  if (error)
    throw new SetupError({ file, line: lineCounter.linePos(error.pos[0]).line, message: `${error.message}.`, remedy });
  visit(document, {
    // "order #12 is late" would lose its end to a comment. People who mean a comment leave a space after the sign.
    Scalar(_key, { type, comment, range }) {
      if (type !== "PLAIN" || !/^\S/.test(comment ?? "")) return;
      const message = `YAML takes "#${comment}" for a comment, and would drop it.`;
      throw new SetupError({ file, line: lineCounter.linePos(range?.[1] ?? 0).line, message, remedy });
    },
  });
  try {
    return document.toJS();
  } catch (thrown) {
    throw new SetupError({ file, message: `${messageOf(thrown)}.`, remedy });
  }
}
