import jsTokens from "js-tokens";
import { groupBy } from "../../core/groups.js";
import { type Place, type Slot, UnsafeEdit } from "./editor.js";
import { afterLastItem, type Span, textEditor } from "./text.js";

type Token = Span & { type: string; value: string };

/** An object in braces, with those of its own properties that are a literal text or number. */
interface Literal extends Span {
  slots: (Slot & Span)[];
  isListItem: boolean;
}

/** For tasks that are written out in the eval file, each with its id. */
export const codeEditor = textEditor((text, { tasks }) => {
  const byId = groupBy(literalsIn(text), ({ slots }) => slots.find(({ name }) => name === "id")?.text ?? "");
  // A record of the environment's state may have the same id as a task.
  const isTask = ({ slots }: Literal): boolean => slots.some(({ name }) => name === "input" || name === "kind");
  const literalOf = ({ id }: Place): Literal | undefined => {
    const found = byId.get(id) ?? [];
    const [only, other] = found.length > 1 ? found.filter(isTask) : found;
    return other ? undefined : only;
  };
  return {
    slotsOf: (task) => literalOf(task)?.slots ?? [],
    append(task) {
      const last = literalOf(tasks.at(-1) as Place);
      if (!last?.isListItem) throw new UnsafeEdit("The suite's last task is not written out in a list in this file.");
      const code = JSON.stringify(task, null, 1).replace(/^( *)"([A-Za-z$][\w$]*)":/gm, "$1$2:");
      const write = (step: string): string =>
        step
          ? code.replace(/^ +/gm, ({ length }) => step.repeat(length))
          : code.replace(/(?<=\[)\n *|\n *(?=\])/g, "").replace(/\n */g, " ");
      return { splices: afterLastItem(text, last, write) };
    },
  };
});

function literalsIn(text: string): Literal[] {
  const tokens: Token[] = [];
  let end = 0;
  for (const { type, value } of jsTokens(text)) {
    end += value.length;
    if (!/Comment|WhiteSpace|LineTerminator/.test(type)) tokens.push({ type, value, start: end - value.length, end });
  }
  const literals: Literal[] = [];
  const open: (Literal & { bracket: string })[] = [];
  for (const [at, token] of tokens.entries()) {
    const [before, key, colon, after] = [-3, -2, -1, 1].map((step) => tokens[at + step]?.value ?? "");
    if (["(", "[", "{"].includes(token.value)) {
      open.push({ ...token, bracket: token.value, slots: [], isListItem: open.at(-1)?.bracket === "[" });
    } else if ([")", "]", "}"].includes(token.value)) {
      const closed = open.pop();
      if (closed?.bracket === "{") literals.push({ ...closed, end: token.end });
    } else if (/^(?:StringLiteral|NumericLiteral|NoSubstitutionTemplate)$/.test(token.type)) {
      if (!/^[{,] : (?:[,}]|as)$/.test(`${before} ${colon} ${after}`)) continue;
      open.at(-1)?.slots.push({ ...token, name: unquoted(key ?? ""), text: unquoted(token.value) });
    }
  }
  return literals;
}

function unquoted(source: string): string {
  return source.replace(/^(["'`])(.*)\1$/s, "$2");
}
