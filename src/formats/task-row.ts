// The one mapping from a row of any format to a task.
import { isSetupError } from "../core/errors.js";
import { isObject, own, preview } from "../core/json.js";
import type { Untyped } from "../core/transcript.js";
import { looseName } from "./table-grid.js";
import { argumentsIn, typed } from "./task-arguments.js";
import {
  flagOf,
  jsonIn,
  listIn,
  looksLikeJson,
  plainValue,
  refuse,
  textOf,
  Written,
  withAllDigits,
} from "./task-cells.js";
import type { Column } from "./task-columns.js";
import { callsOf, expectedPart, type SchemaOf } from "./task-expectation.js";
import type { ReadOptions, TaskRow } from "./task-file.js";
import { askedIn, messagesIn, toolsIn } from "./task-messages.js";
import { fill, fillText, type Values } from "./task-placeholders.js";
import type { TaskSheet } from "./task-sheet.js";

const CELL_ERROR = /^#(?:N\/A|NV|REF!|BEZUG!|VALUE!|WERT!|NAME\?|DIV\/0!|NUM!|ZAHL!|NULL!)$/;
const KINDS = new Map([["fähigkeit", "capability"]]);
const FAULTS = { items: { properties: { rate: { type: "number" }, message: { type: "string" } } } };

export class RowReader implements Values {
  private readonly task: Untyped = {};
  private readonly row: TaskRow;
  /** Parts that can be put together only once all cells are read. */
  private readonly parts: Untyped = {};
  private readonly expected: [key: string, value: unknown, heading?: string][] = [];

  constructor(
    private readonly cells: Record<string, unknown>,
    line: number | undefined,
    private readonly columns: Column[],
    private readonly sheet: TaskSheet,
    private readonly options: ReadOptions,
  ) {
    this.row = { task: this.task, line, columns, values: sheet.settings?.evaluators ? this : undefined };
  }

  read(): TaskRow {
    for (const column of this.columns) {
      const value = column.field === "stray" ? this.cells[column.name] : this.cell(column);
      if (value === undefined || column.field === "ignore") continue;
      try {
        this.readCell(column, value);
      } catch (error) {
        this.note(error, column.heading);
      }
    }
    this.attempt(undefined, () => this.finishInput());
    if (!this.row.problems) this.finishExpectation();
    return this.row;
  }

  names(): string[] {
    return this.columns.map(({ heading }) => heading);
  }

  get(name: string): unknown {
    const loose = cachedLooseName(name);
    const column =
      this.columns.find((each) => cachedLooseName(each.name) === loose) ??
      this.columns.find(({ field, key }) => (key ?? field) === name);
    if (!column) return own(isObject(this.cells.data) ? this.cells.data : undefined, name);
    return this.written(this.cell(column)) ?? null;
  }

  private cell({ name }: Column): unknown {
    const value = this.cells[name];
    return typeof value === "string" ? value.trim() || undefined : (value ?? undefined);
  }

  /** In a table everything is text, whatever it stands for. */
  private written(value: unknown): unknown {
    if (this.sheet.format !== "table" || typeof value !== "string") return value;
    return new Written(value, this.sheet.isNumber?.(value) ? "." : this.options.decimal);
  }

  private readCell({ field, key, name, heading }: Column, value: Untyped): void {
    const { task, parts } = this;
    if (this.sheet.format === "table" && CELL_ERROR.test(value)) {
      refuse(`The cell holds the error ${value}.`, "Correct the cell, or empty it.");
    }
    if (key !== undefined) {
      const cell = this.written(value);
      if (field === "args") parts.args = { ...parts.args, [key]: cell };
      else task.data = { ...task.data, [key]: this.dataOf(cell) };
      return;
    }
    switch (field) {
      case "stray":
        Object.defineProperty(task, name, { value, enumerable: true });
        break;
      case "id":
        task.id = typeof value === "string" ? withAllDigits(value) : textOf(value);
        break;
      case "input":
        if (Array.isArray(value) || /^\[\s*\{.*\brole\b/s.test(textOf(value) as string)) {
          task.messages = [...(task.messages ?? []), ...messagesIn(this.structure(value))];
        } else task.input = typeof value === "string" ? fillText(value, this) : textOf(value);
        break;
      case "messages":
        task.messages = [...messagesIn(fill(this.structure(value), this)), ...(task.messages ?? [])];
        break;
      case "conversation":
        parts.conversation = askedIn(this.structure(value));
        break;
      case "tags":
        task.tags = listIn(value, /[,;|\n]/);
        break;
      case "mustPass":
      case "synthetic":
      case "step":
        task[field] = flagOf(value) || undefined;
        break;
      case "kind":
        task.kind = KINDS.get(String(value).toLowerCase()) ?? String(value).toLowerCase();
        break;
      case "context":
        task.context = /^\[\s*["“„].*["”“]\s*\]$/s.test(textOf(value) as string) ? listIn(value, /\n/) : textOf(value);
        break;
      case "reason":
      case "intent":
      case "language":
        task[field] = textOf(value);
        break;
      case "user":
        task.user = this.texts(fill(this.structure(value), this));
        break;
      case "data":
        task.data = { ...task.data, ...(this.dataOf(this.object(value)) as object) };
        break;
      case "state":
      case "tools":
      case "faults":
      case "graders":
        task[field] = typed(this.structure(value), field === "faults" ? FAULTS : undefined);
        break;
      case "toolDefinitions":
        parts.tools = toolsIn(this.dataOf(this.structure(value)), this.dataOf(this.get("response")));
        break;
      case "tool":
        parts.tool = looksLikeJson(value) && !value.startsWith("{{") ? jsonIn(value) : listIn(value, /[,;|\n]/);
        break;
      case "args":
        parts.args = argumentsWith(argumentsIn(value, this.options.decimal), parts.args);
        break;
      case "prefix":
      case "suffix":
        parts[field] = this.cells[name];
        break;
      case "check":
      case "option":
        this.row.checks ??= [];
        for (const text of [textOf(value)].flat()) {
          this.row.checks.push({ heading, text: fillText(String(text), this), isOption: field === "option" });
        }
        break;
      case "expect":
        for (const [part, given] of Object.entries(this.object(value))) this.expected.push([part, given, heading]);
        break;
      default:
        this.expected.push([field.slice("expect.".length), this.expectedCell(field, value), heading]);
    }
  }

  private expectedCell(field: string, value: Untyped): unknown {
    if (field === "expect.answer") return this.written(value);
    if (field === "expect.says") return listIn(value, /[|\n]/);
    if (field === "expect.state") return this.structure(value);
    if (looksLikeJson(value)) return jsonIn(value);
    if (field === "expect.calls" || field === "expect.actions") {
      return typeof value === "string" ? callsOf(listIn(value, /[,;|\n]/), undefined, this.schemaOf) : value;
    }
    return typeof value === "string" ? value.toLowerCase() : value;
  }

  private finishInput(): void {
    const { task, parts, options } = this;
    if (options.input !== undefined) task.input = fillText(options.input, this);
    if (parts.conversation) {
      if (task.messages) refuse("The row has two conversations.", "Keep one of them.");
      task.messages = parts.conversation.messages;
      task.context ??= parts.conversation.context;
    }
    const last = task.messages?.at(-1);
    if (task.input === undefined && last?.role === "user" && !last.calls) {
      task.input = last.content;
      task.messages = task.messages.length > 1 ? task.messages.slice(0, -1) : undefined;
    }
    if (task.input !== undefined && (parts.prefix || parts.suffix)) {
      task.input = `${parts.prefix ?? ""}${task.input}${parts.suffix ?? ""}`;
    }
    // The environment's tools are the real ones.
    const lacking = Object.entries(parts.tools ?? {}).filter(([name]) => !options.tools?.has(name));
    if (lacking.length > 0) task.tools = { ...Object.fromEntries(lacking), ...task.tools };
  }

  private finishExpectation(): void {
    const { task, parts, expected } = this;
    if (parts.tool !== undefined || parts.args !== undefined) {
      const fields = parts.args === undefined ? ["tool"] : ["args"];
      const heading = this.columns
        .filter((each) => fields.includes(each.field) && this.cell(each) !== undefined)
        .map((each) => each.heading)
        .join('" or "');
      this.attempt(heading, () => {
        expected.push(["calls", callsOf(textOf(fill(parts.tool, this)), parts.args, this.schemaOf), heading]);
      });
    }
    for (const [key, value] of Object.entries(this.options.expect ?? {})) {
      if (value !== undefined && !expected.some(([given]) => given === key)) expected.push([key, value]);
    }
    for (const [key, value, heading] of expected) {
      this.attempt(heading, () => {
        if (own(task.expect, key) !== undefined) refuse(`The row gives \`expect.${key}\` twice.`, "Keep one of them.");
        const part = value === null ? null : expectedPart(key, fill(value, this), this.schemaOf);
        if (part !== undefined) task.expect = { ...task.expect, [key]: part };
      });
    }
  }

  private readonly schemaOf: SchemaOf = (tool) => this.task.tools?.[tool]?.input ?? this.options.tools?.get(tool);

  private dataOf(value: Untyped): unknown {
    if (this.sheet.format === "yaml") return typeof value === "object" ? JSON.parse(JSON.stringify(value)) : value;
    if (!(value instanceof Written)) return value;
    try {
      return looksLikeJson(value.text) && !value.text.startsWith("{{") ? jsonIn(value.text) : plainValue(value);
    } catch {
      return value.text;
    }
  }

  private texts(value: unknown): unknown {
    if (!isObject(value)) return textOf(value);
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, textOf(part)]));
  }

  private structure(value: unknown): unknown {
    if (looksLikeJson(value)) return jsonIn(value);
    if (typeof value === "object" && !(value instanceof Written)) return value;
    const remedy = 'Write JSON; or, if the column means something else, map it to "data" in `columns`.';
    return refuse(`${preview(value, 40)} is neither a list nor an object.`, remedy);
  }

  private object(value: unknown): object {
    const given = this.structure(value);
    return isObject(given) ? given : refuse(`${preview(given, 40)} is not valid here.`, "Give an object.");
  }

  private attempt(heading: string | undefined, step: () => void): void {
    try {
      step();
    } catch (error) {
      this.note(error, heading);
    }
  }

  private note(error: unknown, heading: string | undefined): void {
    if (!isSetupError(error)) throw error;
    this.row.problems ??= [];
    for (const { message, remedy } of error.problems) this.row.problems.push({ heading, message, remedy });
  }
}

function argumentsWith(given: unknown, single: object | undefined): unknown {
  if (!single) return given;
  return isObject(given)
    ? { ...given, ...single }
    : refuse("A list of arguments has no room for more.", "Keep one column.");
}

const looseNames = new Map<string, string>();

function cachedLooseName(name: string): string {
  const loose = looseNames.get(name) ?? looseName(name);
  looseNames.set(name, loose);
  return loose;
}
