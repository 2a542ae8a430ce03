import { BlockList, isIP } from "node:net";
import { SetupError } from "../../core/errors.js";
import { isLoopback } from "./addresses.js";

export type Dispatcher = RequestInit["dispatcher"];

const dispatchers = new Map<string, Dispatcher>();

/** How a client with these variables would reach `url`, if they name a proxy. `fetch` itself heeds none of them. */
export async function dispatcherFor(url: URL, env: NodeJS.ProcessEnv): Promise<Dispatcher> {
  const names = [`${url.protocol.slice(0, -1)}_proxy`, "all_proxy"].flatMap((name) => [name, name.toUpperCase()]);
  const variable = names.find((name) => env[name]?.trim());
  const noProxy = env.no_proxy || env.NO_PROXY || "";
  if (!variable || isLoopback(url) || isInRanges(url, noProxy)) return undefined;
  const proxy = addressIn(variable, String(env[variable]).trim());
  // The package would set the whole process's dispatcher if Node had not, which it does once this class is named.
  void Headers;
  const { EnvHttpProxyAgent } = await import("undici");
  const key = `${proxy} ${noProxy}`;
  if (!dispatchers.has(key)) {
    // Many proxies open tunnels to port 443 only, so plain HTTP goes without one.
    const agent = new EnvHttpProxyAgent({ httpProxy: proxy, httpsProxy: proxy, noProxy, proxyTunnel: false });
    dispatchers.set(key, agent as unknown as Dispatcher);
  }
  return dispatchers.get(key);
}

/** undici knows the names in `NO_PROXY`, but not ranges such as `10.0.0.0/8`. */
function isInRanges({ hostname }: URL, noProxy: string): boolean {
  const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");
  const ranges = new BlockList();
  for (const [, start = "", bits] of noProxy.matchAll(/([\da-f.:]+)\/(\d+)/gi))
    if (isIP(start) && Number(bits) <= (isIP(start) === 6 ? 128 : 32))
      ranges.addSubnet(start, Number(bits), familyOf(start));
  const address = hostname.replace(/^\[|\]$/g, "");
  return isIP(address) > 0 && ranges.check(address, familyOf(address));
}

function addressIn(variable: string, text: string): string {
  const address = text.includes("://") ? text.replace(/^socks5h:/i, "socks5:") : `http://${text}`;
  if (/^(?:https?|socks5):/i.test(address) && URL.canParse(address)) return address;
  throw new SetupError({
    message: `${variable} is no http, https or socks5 address.`,
    remedy: "Correct the variable, or give the agent `proxy: false`.",
  });
}
