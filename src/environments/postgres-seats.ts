import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { PostgresServer } from "./postgres-server.js";

/** Any number would do; it keeps these advisory locks apart from an application's. */
const LOCKS = 0x74726961;
/** The rest is for reference actions, each process's own connection, and the server's other clients. */
const SHARE_FOR_TRIALS = 0.4;
const POLL_MS = 50;
const PATIENCE_MINUTES = 15;

const ROOM = `SELECT least(
    current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int,
    (SELECT nullif(rolconnlimit, -1) FROM pg_roles WHERE rolname = session_user AND NOT rolsuper)) AS allowed,
  current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
    - (SELECT sum(numbackends)::int FROM pg_stat_database) AS free`;

/** The subquery hands over one number at a time, so that no lock is taken after the first. */
const TAKE = `SELECT seat FROM (SELECT seat FROM generate_series(1, $1::int) seat WHERE seat <> ALL($2::int[]) OFFSET 0) seats
  WHERE pg_try_advisory_lock(${LOCKS}, seat) LIMIT 1`;

/**
 * Limits how many trials use a server at once, over all workers and runs. A seat is an advisory lock, which the server
 * frees when a process is killed. Resolves to the function that gives the seat up.
 */
export function seatsOn(server: PostgresServer): () => Promise<() => void> {
  const held = new Set<number>();
  const inLine = pLimit(1);

  async function take(): Promise<number> {
    for (let since = performance.now(); performance.now() - since < PATIENCE_MINUTES * 60_000; await sleep(POLL_MS)) {
      const [{ allowed, free } = {}] = await server.ask(ROOM);
      const seats = Math.max(1, Math.floor(allowed * SHARE_FOR_TRIALS));
      const [found] = free > (held.size > 0 ? seats / 4 : 0) ? await server.ask(TAKE, [seats, [...held]]) : [];
      if (found) {
        held.add(found.seat);
        return found.seat;
      }
      if (held.size > 0) since = performance.now();
    }
    throw new Error(`PostgreSQL had no connection to spare for ${PATIENCE_MINUTES} minutes.`);
  }

  return async () => {
    const seat = await inLine(take);
    return () => {
      held.delete(seat);
      server.ask(`SELECT pg_advisory_unlock(${LOCKS}, $1)`, [seat]).catch(() => {});
    };
  };
}
