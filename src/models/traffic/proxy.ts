import type { AgentInput } from "../../core/agent.js";
import { SetupError } from "../../core/errors.js";
import { openRoute } from "../loopback.js";
import type { OnCalls } from "./asked-calls.js";
import { dispatcherFor } from "./company-proxy.js";
import { relay, type Upstream } from "./relay.js";
import { currentTape } from "./scope.js";
import { standInKeys, VENDORS, type Vendor } from "./vendors.js";

/**
 * The variables that send an outside agent's model calls through this trial's proxy, which counts their tokens and
 * records or replays them. `env` is what the agent would get without it. The proxy closes with the trial.
 */
export async function proxyVariables(
  turn: AgentInput,
  env: NodeJS.ProcessEnv,
  onCalls?: OnCalls,
): Promise<Record<string, string>> {
  const isReplay = currentTape()?.mode === "replay";
  const upstreams = new Map(VENDORS.flatMap((vendor) => upstreamsOf(vendor, env, isReplay)));
  if (upstreams.size === 0) return {};
  if (!isReplay)
    for (const upstream of upstreams.values()) upstream.dispatcher = await dispatcherFor(upstream.base, env);

  const route = await openRoute((request, response, rest) => {
    const [, variable = "", path = ""] = /^\/(\w+)([/?].*)?$/.exec(rest) ?? [];
    const upstream = upstreams.get(variable);
    return upstream ? relay(request, response, upstream, path, turn.record, onCalls) : response.writeHead(404).end();
  });
  turn.onEnd(route.close);
  const addresses = Array.from(upstreams.keys(), (variable) => [variable, `${route.url}/${variable}`]);
  return { ...(isReplay && standInKeys(env)), ...Object.fromEntries(addresses) };
}

/**
 * With neither an address nor a key in sight, the agent may read both from a file of its own. The proxy would then send
 * its calls to a host that nobody chose, so it leaves that vendor alone.
 */
function upstreamsOf(vendor: Vendor, env: NodeJS.ProcessEnv, isReplay: boolean): [string, Upstream][] {
  const isSet = (name: string): boolean => Boolean(env[name]?.trim());
  const chosen = vendor.urlVariables.find(isSet);
  if (!chosen && !isReplay && !vendor.keyVariables.some(isSet)) return [];
  return vendor.urlVariables.map((variable) => {
    const source = isSet(variable) ? variable : chosen;
    return [variable, { vendor, base: source ? baseIn(source, String(env[source]).trim()) : new URL(vendor.url) }];
  });
}

function baseIn(variable: string, text: string): URL {
  if (/^https?:\/\/[^@/]+(?:\/|$)/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new SetupError({
    message: `${variable} is no http or https address, or holds a user name.`,
    remedy: "Correct the variable, or remove it.",
  });
}
