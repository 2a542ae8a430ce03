import { AsyncLocalStorage } from "node:async_hooks";
import pLimit from "p-limit";
import type pg from "pg";
import { currentScope, fractionOf } from "./pinned-scope.js";
import type { PostgresDatabase } from "./postgres.js";
import { withStoppedClock } from "./postgres-clock.js";

/** Statements take turns, and a transaction takes one turn for all of its own. */
interface Level {
  session: Session;
  inTurn<T>(work: () => Promise<T>): Promise<T>;
  isOpen: boolean;
  outer?: Level;
}

/** Tells a statement of a transaction's `work` from one of another call, so that either may use the one `db`. */
const levels = new AsyncLocalStorage<Level>();
const sessions = new WeakMap<object, Session>();

/** Runs one call of a tool. `db` is the handle that it gets. */
export function asOneCall(db: unknown, work: () => unknown): unknown {
  const session = sessions.get(db as object);
  return session ? session.call(work) : work();
}

/** One trial's connection, made safe for calls that run side by side. */
export class Session {
  private readonly turns = pLimit(1);
  private readonly top: Level = { session: this, inTurn: this.turns, isOpen: true };
  private isInTransaction = false;
  private saved: unknown[] | undefined;

  readonly db: PostgresDatabase = {
    query: (sql, values) => this.query(sql, values),
    all: async (sql, ...values) => (await this.query(sql, values)).rows,
    get: async (sql, ...values) => (await this.query(sql, values)).rows[0],
    run: async (sql, ...values) => ({ changes: (await this.query(sql, values)).rowCount ?? 0 }),
    transaction: (work) => this.transaction(work),
  };

  constructor(
    private readonly client: pg.Client,
    private readonly sequences: readonly string[],
    private readonly isClockStopped: boolean,
  ) {
    sessions.set(this.db, this);
  }

  get isBusy(): boolean {
    return this.turns.activeCount > 0;
  }

  /** The server rolls back what was not committed. */
  async end(): Promise<void> {
    this.top.isOpen = false;
    await this.client.end();
  }

  /** A call that says BEGIN keeps its turn until the transaction ends, or its ROLLBACK would undo other calls' work. */
  async call(work: () => unknown): Promise<unknown> {
    const own = pLimit(1);
    let endTurn: (() => void) | undefined;
    const letGo = (): void => {
      endTurn?.();
      endTurn = undefined;
    };
    const inTurn: Level["inTurn"] = (statement) =>
      own(async () => {
        endTurn ??= await new Promise<() => void>((enter) => this.turns(() => new Promise<void>(enter)));
        return statement().finally(() => this.isInTransaction || letGo());
      });
    const level: Level = { session: this, inTurn, isOpen: true };
    try {
      return await levels.run(level, work);
    } finally {
      level.isOpen = false;
      own(letGo);
    }
  }

  private level(): Level {
    let level = levels.getStore();
    while (level && !level.isOpen) level = level.outer;
    return level?.session === this ? level : this.top;
  }

  private async query(sql: string, values?: unknown[]): Promise<pg.QueryResult> {
    if (typeof sql !== "string") throw new TypeError("Give the SQL as text, and then its values.");
    const seed = currentScope()?.draw("id");
    return this.level().inTurn(async () => {
      // Not inside a transaction that has failed, which takes nothing but a rollback.
      if (seed && !/^\s*(?:rollback|commit|end|abort|begin|start|set)\b/i.test(sql)) {
        await this.client.query("SELECT setseed($1)", [fractionOf(seed)]);
      }
      return this.execute(this.isClockStopped ? withStoppedClock(sql) : sql, values);
    });
  }

  private transaction<Result>(work: (db: PostgresDatabase) => Result | Promise<Result>): Promise<Result> {
    const outer = this.level();
    return outer.inTurn(async () => {
      const isNested = this.isInTransaction;
      const level: Level = { session: this, inTurn: pLimit(1), isOpen: true, outer };
      const finish = (...statements: string[]): Promise<string | undefined> => {
        level.isOpen = false;
        return level.inTurn(async () => {
          let command: string | undefined;
          for (const sql of statements) ({ command } = await this.execute(sql));
          return command;
        });
      };
      await this.execute(isNested ? "SAVEPOINT work" : "BEGIN");
      try {
        const result = await levels.run(level, () => work(this.db));
        if ((await finish(isNested ? "RELEASE work" : "COMMIT")) !== "ROLLBACK") return result;
        throw new Error(
          "A statement failed, so PostgreSQL undid the whole transaction. Nest one to go on after an error.",
        );
      } catch (error) {
        await (isNested ? finish("ROLLBACK TO work", "RELEASE work") : finish("ROLLBACK"));
        throw error;
      }
    });
  }

  /**
   * PostgreSQL does not roll sequences back. They are set back here, or an attempt that was refused would shift the
   * ids of later rows away from those that the reference actions make.
   */
  private async execute(text: string, values?: unknown[]): Promise<pg.QueryResult> {
    if (!this.top.isOpen) throw new Error("The trial has ended, and its database is closed.");
    if (!this.isInTransaction) this.saved = await this.readSequences();
    let isUndone = true;
    try {
      // The extended protocol takes one statement only.
      const result = await this.client.query({ text, values, queryMode: "extended" } as pg.QueryConfig);
      isUndone = result.command === "ROLLBACK";
      return result;
    } finally {
      // An error arrives ahead of the transaction's status, and an empty query waits for that.
      if (isUndone) await this.client.query("").catch(() => {});
      this.isInTransaction = this.client.getTransactionStatus() !== "I";
      if (isUndone && !this.isInTransaction && this.saved) {
        const restore =
          "SELECT setval(name::regclass, value, called) FROM json_to_recordset($1) s (name text, value int8, called bool)";
        await this.client.query(restore, [JSON.stringify(this.saved)]).catch(() => {});
      }
    }
  }

  /** Undefined if there are none, or a tool has dropped one. */
  private async readSequences(): Promise<unknown[] | undefined> {
    if (this.sequences.length === 0) return undefined;
    const reads = this.sequences.map(
      (name) =>
        `SELECT ${this.client.escapeLiteral(name)} AS name, last_value AS value, is_called AS called FROM ${name}`,
    );
    return (await this.client.query(reads.join(" UNION ALL ")).catch(() => undefined))?.rows;
  }
}
