import { messageOf, SetupError } from "../../core/errors.js";
import type { Grader } from "../../core/grade.js";
import type { Untyped } from "../../core/transcript.js";
import type { InputSchema } from "../../environments/environment.js";
import type { Tool } from "../../environments/tool.js";
import { builtIn } from "../built-in.js";
import { firstFew } from "../pattern.js";
import { replyWas } from "./per-task.js";

const FENCED = /^```(?:json)?\s*\n(.*)\n\s*```$/is;

/** The reply is JSON, bare or in one code fence, that fits a JSON Schema or Standard Schema. Without one, any JSON. */
export function matchesSchema<State = Untyped, Tools = Untyped>(schema?: InputSchema): Grader<State, Tools> {
  let compiling: Promise<Tool> | undefined;
  const compile = (): Promise<Tool> => {
    compiling ??= compiled(schema);
    return compiling;
  };
  const grader = builtIn(
    { matchesSchema: identityOf(schema) },
    () => [],
    async ({ reply }) => {
      const [{ validate }, { describeIssue }] = await Promise.all([compile(), import("../../environments/witness.js")]);
      let value: unknown;
      try {
        value = JSON.parse(reply.trim().replace(FENCED, "$1"));
      } catch {
        return { pass: false, reason: `The reply is not JSON. ${replyWas(reply)}` };
      }
      const { issues } = await validate(value);
      return (
        !issues || {
          pass: false,
          reason: `The reply does not fit the schema: ${firstFew([...issues], describeIssue)}.`,
        }
      );
    },
  );
  return Object.assign(grader, { ready: compile });
}

async function compiled(input: InputSchema | undefined): Promise<Tool> {
  const { compileTool } = await import("../../environments/tool.js");
  return compileTool({ input, run: () => {} }).catch((error) => {
    const message = `The schema is not valid: ${messageOf(error)}`;
    throw new SetupError({ place: "matchesSchema", message, remedy: "Give a Standard Schema or a JSON Schema." });
  });
}

/** A schema library's objects change with its version, and may refer to themselves; the JSON Schema stands for them. */
function identityOf(schema: Untyped): unknown {
  const standard = schema?.["~standard"];
  if (!standard) return schema ?? {};
  return (
    standard.jsonSchema?.input({ target: "draft-07", libraryOptions: { unrepresentable: "any" } }) ?? standard.vendor
  );
}
