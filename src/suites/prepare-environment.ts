import { isSetupError, messageOf, type PathProblem, SetupError } from "../core/errors.js";
import type { ToolDescriptions } from "../core/grade.js";
import type { Json } from "../core/json.js";
import { checkComparison, type StateComparison } from "../environments/diff.js";
import type { Environment, Fixture, ToolDefinition, World } from "../environments/environment.js";
import { compileTool, type Tool, type Toolbox } from "../environments/tool.js";
import { worldInTime } from "../environments/world-in-time.js";
import { type Origin, ProblemList } from "./places.js";
import { environmentSchema } from "./schemas.js";
import { shapeProblems } from "./shape.js";

export interface PreparedEnvironment {
  fixture: Fixture;
  tools: Toolbox;
  userTools: Toolbox;
  descriptions: ToolDescriptions;
  comparison: StateComparison;
  /** The start state of a task that changes nothing; undefined if the state cannot be seen. */
  startState: Json | undefined;
  /** How long it may take to open a world and play a task's reference actions. */
  harnessMs: number;
}

/** Checks an environment, and opens one world to see that it works. */
export async function prepareEnvironment(
  environment: Environment,
  baseDir: string,
  origin: Origin,
  harnessMs: number,
): Promise<PreparedEnvironment> {
  const list = new ProblemList();
  const refuse = (found: PathProblem[]): void => {
    list.add({ ...origin, label: "environment" }, found);
    list.throwIfAny();
  };

  refuse(shapeProblems(environmentSchema(environment.ownOptions), environment.options));
  const own = await compileTools(environment.options.tools);
  const users = await compileTools(environment.options.userTools, "userTools");
  refuse([...own.problems, ...users.problems]);

  const { ignore, unordered, now } = environment.options;
  let fixture: Fixture | undefined;
  try {
    const pinning = now === undefined ? undefined : await import("../environments/pinned.js");
    fixture = await (pinning ? pinning.pinnedFixture(environment, baseDir) : environment.prepare(baseDir));
    const found = await compileTools(fixture.tools);
    refuse(found.problems);
    const tools = wrapped(new Map([...found.tools, ...own.tools]), fixture);
    const userTools = wrapped(users.tools, fixture);

    const world = await firstWorld(fixture, harnessMs);
    const comparison = fixture.comparison ?? { ignore, unordered };
    const startState = fixture.isOpaque ? undefined : world.start;
    refuse(checkComparison(comparison, startState));
    return {
      fixture,
      tools: pinning?.pinnedTools(tools, "agent", comparison, now) ?? tools,
      userTools: pinning?.pinnedTools(userTools, "user", comparison, now) ?? userTools,
      descriptions: describeTools(tools),
      comparison,
      startState,
      harnessMs,
    };
  } catch (error) {
    await fixture?.dispose?.();
    if (isSetupError(error)) throw new SetupError(error.problems.map((problem) => ({ file: origin.file, ...problem })));
    const message = `It could not be set up: ${messageOf(error)}`;
    throw new SetupError({ file: origin.file, place: "environment", message, remedy: "Mend it, and run again." });
  }
}

function wrapped(tools: Toolbox, { aroundCall }: Fixture): Toolbox {
  if (!aroundCall) return tools;
  const wrap = (tool: Tool): Tool => ({
    ...tool,
    run: (args, handle, context) => aroundCall(handle, () => tool.run(args, handle, context)),
  });
  return new Map([...tools].map(([name, tool]) => [name, wrap(tool)]));
}

/** It waits its turn like a trial's, or it would reset a shared server under another process. */
async function firstWorld(fixture: Fixture, harnessMs: number): Promise<World> {
  const leave = await fixture.reserve?.();
  try {
    const opening = fixture.open({ changes: undefined, trial: { task: "", index: 0, seed: 0 } });
    const world = await worldInTime(Promise.resolve(opening), harnessMs);
    await world.close?.();
    return world;
  } finally {
    leave?.();
  }
}

export async function compileTools(
  definitions: Record<string, ToolDefinition> = {},
  option = "tools",
): Promise<{ tools: Toolbox; problems: PathProblem[] }> {
  const tools = new Map<string, Tool>();
  const problems: PathProblem[] = [];
  for (const [name, definition] of Object.entries(definitions)) {
    try {
      tools.set(name, await compileTool(definition));
    } catch (error) {
      const message = `The schema is not valid: ${messageOf(error)}`;
      problems.push({ path: [option, name, "input"], message, remedy: "Give a Standard Schema or a JSON Schema." });
    }
  }
  return { tools, problems };
}

export function describeTools(tools: Toolbox): ToolDescriptions {
  return new Map([...tools].map(([name, tool]) => [name, tool.inputSchema]));
}
