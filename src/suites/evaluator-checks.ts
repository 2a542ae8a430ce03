// The evaluators of an ai-agent-evals data file that mean the same as something built in.
import type { Grader } from "../core/grade.js";
import { type JsonObject, own } from "../core/json.js";
import type { Task } from "../core/task.js";
import type { Untyped } from "../core/transcript.js";
import { refuse } from "../formats/task-cells.js";
import type { TaskRow } from "../formats/task-file.js";
import { fillText } from "../formats/task-placeholders.js";
import { judgeOfKind } from "../judges/judge.js";
import { checkIn } from "./promptfoo-checks.js";

type AddChecks = (task: Task, row: TaskRow, add: (name: string, grader: Grader) => void) => void;

const JUDGES: Record<string, string[]> = {
  intentResolution: ["intentresolution"],
  taskAdherence: ["taskadherence"],
  goalAccuracy: ["taskcompletion"],
  toolCallAccuracy: ["toolcallaccuracy", "toolinputaccuracy"],
  toolSelection: ["toolselection"],
  groundedness: ["groundedness"],
  safety: ["contentsafety", "violence", "sexual", "selfharm", "hateunfairness", "indirectattack"],
};
const GRADERS = Object.entries(JUDGES).map(([kind, names]) => ({ kind, names, grader: judgeOfKind(kind) }));
/** The judge of `expect.answer` does their work. */
const ANSWER = ["similarity", "responsecompleteness"];
const OPERATIONS = { eq: "equals", ne: "not-equals", like: "contains", ilike: "icontains" };

/** `builtin.task_adherence` and `TaskAdherenceEvaluator` are the same. Any other name is somebody's own evaluator. */
export function evaluatorCheck(name: string, settings: JsonObject): AddChecks | undefined {
  const [, current, classic] = /^builtin\.(\w+)$|^(\w+)Evaluator$/.exec(name) ?? [];
  const plain = (current ?? classic ?? "").replaceAll("_", "").toLowerCase();
  const found = GRADERS.find(({ names }) => names.includes(plain));
  if (found) return (_task, _row, add) => add(found.kind, found.grader);
  if (plain === "stringcheck") return stringCheck((settings as Untyped).openai_graders?.[name]);
  if (!ANSWER.includes(plain)) return undefined;
  return ({ expect }) => {
    if (expect?.answer === undefined)
      refuse(`${name} needs a ground truth, and the row has none.`, "Add `ground_truth`.");
  };
}

function stringCheck({ input, operation, reference }: Untyped = {}): AddChecks | undefined {
  const type = own(OPERATIONS, operation);
  if (!type || !/^\{\{\s*sample\.output_text\s*\}\}$/.test(input) || typeof reference !== "string") return undefined;
  return (_task, { values }, add) => {
    const { name, make } = checkIn(`${type}:${values ? fillText(reference, values) : reference}`);
    if (!make || (!values && reference.includes("{{")))
      refuse(`The reference ${reference} cannot be read here.`, "Correct it.");
    add(name, make());
  };
}
