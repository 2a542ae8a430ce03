import { SetupError } from "../core/errors.js";
import { copyAsJson, type Json } from "../core/json.js";
import type { Untyped } from "../core/transcript.js";
import type { Environment, EnvironmentOptions, ToolContext, ToolsOf, World, WorldRequest } from "./environment.js";

export interface CustomEnvironmentOptions<Handle, State, Schemas> extends EnvironmentOptions<Schemas, NoInfer<Handle>> {
  /** Builds one trial's world. What it returns is handed to the tools. `state` is the task's own. */
  setup(request: { state: Untyped; trial: ToolContext["trial"] }): Handle | Promise<Handle>;
  /** Describes the world as JSON. It is called before and after the agent runs. */
  snapshot(handle: NoInfer<Handle>): State | Promise<State>;
  /** Called after every trial, whatever its result. */
  teardown?(handle: NoInfer<Handle>): unknown;
  /** Names the start state in fingerprints; change it when that changes. Default: the source of `setup`. */
  version?: string;
}

/** A world of your own making, such as a container or a test account. */
export function customEnvironment<Handle, State, Schemas>(
  options: CustomEnvironmentOptions<Handle, State, Schemas>,
): Environment<State, ToolsOf<Schemas>> {
  async function open({ changes, trial }: WorldRequest): Promise<World> {
    const handle = await options.setup({ state: changes && copyAsJson(changes), trial });
    const close = async (): Promise<void> => void (await options.teardown?.(handle));
    const snapshot = async (): Promise<Json> => snapshotAsJson(await options.snapshot(handle));
    try {
      return { handle, start: await snapshot(), snapshot, close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  return {
    options: options as Environment["options"],
    ownOptions: ["setup", "snapshot", "teardown", "version"],
    prepare: () => {
      const missing = (["setup", "snapshot"] as const).find((name) => typeof options[name] !== "function");
      if (missing) {
        throw new SetupError({ place: missing, message: "It is missing.", remedy: `Give a ${missing}() function.` });
      }
      return { identity: options.version ?? options.setup, open };
    },
  };
}

/** A copy, or a snapshot that is the live object would make every end state equal its start. */
export function snapshotAsJson(state: unknown): Json {
  if (state === undefined) throw new Error("snapshot() returned nothing. Return the world's state as JSON.");
  return JSON.parse(JSON.stringify(state, spellOutCollections));
}

/** JSON.stringify would write any Map or Set as `{}`, and so hide every change to it. */
function spellOutCollections(_key: string, value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  return typeof value === "bigint" ? value.toString() : value;
}
