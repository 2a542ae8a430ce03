import { withDeadline } from "../core/promises.js";
import type { World } from "./environment.js";

/** A world that comes too late is closed, since it may be a container or an account. */
export function worldInTime(opening: Promise<World>, timeoutMs: number): Promise<World> {
  return withDeadline(opening, timeoutMs).catch((error) => {
    opening.then((late) => late.close?.()).catch(() => {});
    throw error;
  });
}
