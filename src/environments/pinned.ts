// The option `now`: an environment whose clock stands still, and whose random values can be drawn again.
import { hash } from "node:crypto";
import { preview } from "../core/json.js";
import { isPromise } from "../core/promises.js";
import type { StateComparison } from "./diff.js";
import { signature } from "./diff-values.js";
import type { Environment, Fixture, World, WorldRequest } from "./environment.js";
import { badOption } from "./options.js";
import { isWildcard, Place, parsePath } from "./path-pattern.js";
import { inScope, type Scope, watchScopes } from "./pinned-scope.js";
import type { Tool, Toolbox } from "./tool.js";

/** What pinned tools get in place of the world's own handle. */
interface PinnedHandle {
  handle: unknown;
  world: Scope["world"];
  /** The sequences that calls have drawn from. */
  taken: Set<string>;
}

/** A time without a zone would be another instant on each machine. */
const INSTANT = /^(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/;

export async function pinnedFixture(environment: Environment, baseDir: string): Promise<Fixture> {
  const now = instantOf(environment.options.now);
  const stopWatching = watchScopes();
  const preparing = { nowMs: now.getTime(), isOpen: true };
  try {
    const fixture = await inScope(scopeOf(preparing, "prepare"), () => environment.prepare(baseDir, now));
    return {
      ...fixture,
      identity: [fixture.identity, now.toISOString()],
      open: (request) => openPinned(fixture, request, now),
      dispose: async () => {
        stopWatching();
        await fixture.dispose?.();
      },
    };
  } catch (error) {
    stopWatching();
    throw error;
  } finally {
    preparing.isOpen = false;
  }
}

async function openPinned(fixture: Fixture, request: WorldRequest, now: Date): Promise<World> {
  const world = { nowMs: now.getTime(), isOpen: true };
  const { task, index, seed } = request.trial;
  const during = <T>(step: string, work: () => T): T =>
    inScope(scopeOf(world, `${step}/${task}/${index}/${seed}`), work);
  const opened = await during("setup", () => fixture.open(request));
  const handle: PinnedHandle = { handle: opened.handle, world, taken: new Set() };
  return {
    handle,
    start: opened.start,
    snapshot: () => during("snapshot", () => opened.snapshot()),
    close: () => {
      world.isOpen = false;
      return opened.close?.();
    },
  };
}

/**
 * What a call draws depends on its tool, its arguments and how many calls like it came before, and on no other call.
 * So reference actions and an agent that takes another path make the same ids.
 */
export function pinnedTools(tools: Toolbox, by: string, { ignore = [] }: StateComparison, now: unknown): Toolbox {
  const nowMs = instantOf(now).getTime();
  // An argument that is stored in an ignored field, such as a note in the agent's own words, must not change an id.
  const fields = ignore.map((pattern) => parsePath(pattern)?.at(-1)).filter((key) => key && !isWildcard(key));
  const counted = Place.root({ ignore: fields.map((key) => `**["${key}"]`), unordered: [] });

  const pinned = (name: string, tool: Tool): Tool => ({
    ...tool,
    // A schema can hold defaults and rules that read the clock.
    validate: (args) => inScope(scopeOf({ nowMs, isOpen: true }, JSON.stringify(args)), () => tool.validate(args)),
    run: (args, { handle, world, taken }: PinnedHandle, context) => {
      const call = `${context.trial.task}/${by}/${name}/${signature(args, counted)}`;
      let sequence: string | undefined;
      const claim = (): string => {
        for (let nth = 0; sequence === undefined; nth++) if (!taken.has(`${nth}/${call}`)) sequence = `${nth}/${call}`;
        taken.add(sequence);
        return sequence;
      };
      const giveBack = (error: unknown): never => {
        if (sequence !== undefined) taken.delete(sequence);
        throw error;
      };
      try {
        const result = inScope(scopeOf(world, claim, context.trial.seed), () => tool.run(args, handle, context));
        return isPromise(result) ? Promise.resolve(result).catch(giveBack) : result;
      } catch (error) {
        return giveBack(error);
      }
    },
  });
  return new Map([...tools].map(([name, tool]) => [name, pinned(name, tool)]));
}

/** Numbers differ from trial to trial. Ids do not, so that a reference action can name one that an earlier one made. */
function scopeOf(world: Scope["world"], sequence: string | (() => string), trialSeed = 0): Scope {
  const drawn = { number: 0, id: 0 };
  return {
    world,
    draw: (kind) => {
      const name = typeof sequence === "string" ? sequence : sequence();
      return hash("sha256", `${kind === "id" ? kind : trialSeed}/${drawn[kind]++}/${name}`, "buffer");
    },
  };
}

function instantOf(now: unknown): Date {
  const text = now instanceof Date ? now.toJSON() : now;
  const day = typeof text === "string" ? INSTANT.exec(text)?.[1] : undefined;
  // Date takes 30 February for a day in March.
  const isRealDay = day !== undefined && new Date(day).toJSON()?.startsWith(day);
  if (isRealDay && !Number.isNaN(Date.parse(String(text)))) return new Date(String(text));
  const remedy = 'Give a Date, a day, or a time with its zone, such as "2025-03-01T09:00:00Z".';
  throw badOption("now", `${preview(now)} is not an instant.`, remedy);
}
