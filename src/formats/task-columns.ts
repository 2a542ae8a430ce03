// Which column of a file holds which part of a task.
import { looseName } from "./table-grid.js";
import { doubtAbout } from "./task-doubts.js";
import { OWN_FIELDS } from "./task-options.js";

/** Other names of each field. Letter case, spaces, `_` and `-` do not count. */
const ALIASES: Record<string, string> = {
  id: "task_id test_id case_id test_case_id kennung testfall_id",
  input: "query question user_input user_message frage anfrage eingabe",
  conversation: "gespräch",
  messages: "history chat_history verlauf",
  context: "contexts reference_contexts kontext",
  tags: "tag schlagworte schlagwörter",
  mustPass: "muss_bestehen",
  reason: "__description begründung",
  intent: "absicht anliegen",
  language: "lang sprache",
  synthetic: "synthetisch",
  toolDefinitions: "",
  "expect.answer":
    "ground_truth expected_answer expected_output expected_response reference_answer correct_answer ideal_answer " +
    "golden_answer erwartete_antwort richtige_antwort referenzantwort musterantwort musterlösung soll_antwort",
  "expect.says": "says must_say must_contain muss_enthalten",
  "expect.calls": "expected_calls expected_tool_calls erwartete_aufrufe",
  "expect.actions": "expected_actions erwartete_aktionen",
  "expect.state": "expected_state erwarteter_zustand",
  "expect.unchanged": "unchanged unverändert",
  "expect.match": "",
  "expect.args": "",
  tool: "expected_tool expected_tools expected_function tool_name erwartetes_tool erwartetes_werkzeug werkzeug",
  args: "arguments expected_args expected_arguments expected_parameters expected_tool_args argumente erwartete_argumente erwartete_parameter",
  check: "__expected",
  prefix: "__prefix",
  suffix: "__suffix",
};

/** These give way to a column above: beside `ground_truth`, an `answer` is what some agent once said. */
const FALLBACKS: Record<string, string> = {
  input: "prompt",
  "expect.answer": "expected answer ideal erwartet erwartung antwort",
  args: "parameter parameters",
};

/** They have a meaning only as the target of a mapping. */
const TARGETS_ONLY = ["check", "prefix", "suffix"];
export const FIELDS = [...new Set([...OWN_FIELDS, ...Object.keys(ALIASES), "ignore"])];

const entriesOf = (names: Record<string, string>): [string, string][] =>
  Object.entries(names).flatMap(([field, list]) =>
    (list.match(/\S+/g) ?? []).map((name): [string, string] => [name, field]),
  );
const NAMED: [string, string][] = [
  ...FIELDS.filter((name) => name !== "ignore" && !TARGETS_ONLY.includes(name)).map((name): [string, string] => [
    name,
    name,
  ]),
  ...entriesOf(ALIASES),
];
const byLooseName = (entries: [string, string][]): Map<string, string> =>
  new Map(entries.map(([name, field]) => [looseName(name), field]));
const [FIELD_OF, FALLBACK_OF] = [byLooseName(NAMED), byLooseName(entriesOf(FALLBACKS))];

export const KNOWN_COLUMNS = [...NAMED, ...entriesOf(FALLBACKS)].map(([name]) => name);

export interface Column {
  /** Its name in a row's cells. */
  name: string;
  /** Its name in the file. */
  heading: string;
  /** One of FIELDS; `stray` for a key that a task in our own form may not have; `option` for one of promptfoo's. */
  field: string;
  /** For `data` and `args`: the one key that this column fills. */
  key?: string;
  /** Why it cannot simply be data. */
  doubt?: string;
}

export interface ColumnRules {
  /** The user's mapping, by loose heading. */
  mapped: Map<string, string>;
  /** The spelling of each placeholder, by its loose name. */
  placeholders: Map<string, string>;
  /** JSON or YAML, where a row may be a task in our own form. */
  isNested: boolean;
  headings?: Record<string, string>;
  /** The arguments of the tools, by loose name. */
  toolArguments?: Map<string, string>;
}

export const isExpectation = ({ field }: Column): boolean =>
  field === "tool" || field === "args" || field.startsWith("expect");

/** Such as `kind` or `args.amount`. */
export const targetIn = ({ field, key }: Column): string => (key === undefined ? field : `${field}.${key}`);

const placeholderColumns = new WeakMap<Column[], Map<string, Column | undefined>>();

/** The column that a placeholder stands for: by its heading, or by any name of what it holds. */
export function columnNamed(name: string, columns: Column[]): Column | undefined {
  const found = placeholderColumns.get(columns) ?? new Map<string, Column | undefined>();
  if (!found.has(name)) {
    const [loose, target] = [looseName(name), targetOf(name)];
    const headed = columns.find((column) => looseName(column.name) === loose);
    found.set(name, headed ?? columns.find((column) => column.key === name || targetIn(column) === target));
    placeholderColumns.set(columns, found);
  }
  return found.get(name);
}

export function columnsOf(names: string[], rules: ColumnRules): Column[] {
  const { mapped, placeholders, headings } = rules;
  const named = names.map((name) => mapped.get(looseName(name)) ?? targetOf(name));
  const targets = names.map((name, at) => {
    const fallback = FALLBACK_OF.get(looseName(name));
    return named[at] ?? (named.includes(fallback) || placeholders.has(looseName(name)) ? undefined : fallback);
  });
  const isRespelt = (name: string, at: number): boolean =>
    name !== targets[at] && OWN_FIELDS.some((field) => looseName(field) === looseName(name));
  const hasAlias = targets.some(
    (target, at) => target && target.replace("expect.", "") !== names[at] && !isRespelt(names[at] as string, at),
  );
  const isOwnForm =
    rules.isNested && (names.includes("expect") || (!hasAlias && names.includes("id") && names.includes("input")));
  const lacksArguments = targets.includes("tool") && !targets.some((target) => target?.startsWith("args"));
  const neighbours = {
    known: [...mapped.keys(), ...KNOWN_COLUMNS],
    hasAnswer: targets.includes("expect.answer"),
    openArguments: lacksArguments ? rules.toolArguments : undefined,
  };

  return names.map((name, at) => {
    const [loose, heading, target] = [looseName(name), headings?.[name] ?? name, targets[at]];
    const data = { name, heading, field: "data", key: dataKey(placeholders.get(loose) ?? heading) };
    const isMeant = mapped.has(loose) || placeholders.has(loose);
    if (isOwnForm && !isMeant && (!target || (!hasAlias && isRespelt(name, at))))
      return { name, heading, field: "stray" };
    if (!isMeant && /^_expected$/i.test(heading)) return { ...data, doubt: 'Did you mean "__expected"?' };
    if (target === undefined) return { ...data, doubt: isMeant ? undefined : doubtAbout(heading, neighbours) };
    if (target === "data" && mapped.has(loose)) return data;
    const [, field = target, key] = /^(data|args)\.(.+)$/.exec(target) ?? [];
    return { name, heading, field, key };
  });
}

function targetOf(name: string): string | undefined {
  const field = FIELD_OF.get(looseName(name));
  if (field) return field;
  if (/^__expected\d+$/i.test(name)) return "check";
  if (/^__metric$/i.test(name)) return "ignore";
  const [, group = "", key] = /^(.+?)[.:](.+)$/.exec(name) ?? [];
  const parent = /^__metadata$/i.test(group) ? "data" : FIELD_OF.get(looseName(group));
  if (parent === "data" || parent === "args") return `${parent}.${key}`;
  return name.startsWith("__") && name !== "__proto__" ? "option" : undefined;
}

/** `Region` and `REGION` are `region`, and `OrderId` is `orderId`. */
function dataKey(heading: string): string {
  return /\p{Ll}\p{Lu}\p{Ll}/u.test(heading)
    ? heading.replace(/^./, (first) => first.toLowerCase())
    : heading.toLowerCase();
}
