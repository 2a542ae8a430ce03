// Date, Math.random and randomUUID ask who is calling: code inside a scope gets pinned values, all other the real ones.
import { AsyncLocalStorage } from "node:async_hooks";
import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";

export interface Scope {
  /** Work that a world leaves behind, such as a shared pool's timer, gets the real values again once it is closed. */
  world: { nowMs: number; isOpen: boolean };
  /** The next 32 bytes of one of two sequences, so that drawing a number shifts no id. */
  draw(kind: "number" | "id"): Buffer;
}

const storage = new AsyncLocalStorage<Scope | undefined>();
let users = 0;
let undo: (() => void)[] = [];

export function currentScope(): Scope | undefined {
  const scope = storage.getStore();
  return scope?.world.isOpen ? scope : undefined;
}

export function inScope<T>(scope: Scope, work: () => T): T {
  return storage.run(scope, work);
}

/** For the harness's own work inside a tool or a set-up. */
export function unpinned<T>(work: () => T): T {
  return storage.getStore() ? storage.run(undefined, work) : work();
}

/** From 0 up to 1. */
export function fractionOf(bytes: Buffer): number {
  return bytes.readUIntBE(0, 6) / 2 ** 48;
}

/** Replaces the globals until every caller has called the result. */
export function watchScopes(): () => void {
  if (users++ === 0) replaceGlobals();
  let isWatching = true;
  return () => {
    if (isWatching && --users === 0) {
      for (const restore of undo) restore();
      undo = [];
      syncBuiltinESMExports();
      storage.disable();
    }
    isWatching = false;
  };
}

function replaceGlobals(): void {
  const RealDate = Date;
  const PinnedDate = new Proxy(RealDate, {
    construct: (target, args, newTarget) => {
      const scope = args.length === 0 ? currentScope() : undefined;
      return Reflect.construct(target, scope ? [scope.world.nowMs] : args, newTarget);
    },
    apply: () => String(new PinnedDate()),
  });
  replace(globalThis, "Date", PinnedDate);
  replace(RealDate.prototype, "constructor", PinnedDate);
  pin(RealDate, "now", ({ world }) => world.nowMs);
  pin(Math, "random", (scope) => fractionOf(scope.draw("number")));
  pin(crypto, "randomUUID", uuidFrom);
  pin(Object.getPrototypeOf(crypto.webcrypto), "randomUUID", uuidFrom);
  syncBuiltinESMExports();
}

function pin(holder: object, name: string, pinned: (scope: Scope) => unknown): void {
  const real = Reflect.get(holder, name);
  replace(holder, name, function (this: unknown, ...args: unknown[]): unknown {
    const scope = currentScope();
    return scope ? pinned(scope) : real.apply(this, args);
  });
}

function replace(holder: object, name: string, value: unknown): void {
  const real = Reflect.get(holder, name);
  Reflect.set(holder, name, value);
  undo.push(() => Reflect.get(holder, name) === value && Reflect.set(holder, name, real));
}

function uuidFrom(scope: Scope): string {
  const hex = scope.draw("id").toString("hex");
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}
