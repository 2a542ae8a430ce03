/** Gives undefined for a request that is none of its business. */
export type FetchHook = (next: typeof fetch, ...call: Parameters<typeof fetch>) => Promise<Response> | undefined;

/**
 * Makes `fetch` ask a hook first, which can be set later. Its source is also run ahead of an eval file,
 * so it may use nothing from outside itself.
 */
export function hookFetch(hook?: FetchHook): void {
  const key = Symbol.for("trialgate.fetch");
  const shared = globalThis as unknown as Record<symbol, FetchHook | undefined>;
  if (hook) shared[key] = hook;
  const next = globalThis.fetch;
  if (key in next) return;
  const hooked: typeof fetch = (input, init) => shared[key]?.(next, input, init) ?? next(input, init);
  globalThis.fetch = Object.assign(hooked, next, { [key]: true });
}
