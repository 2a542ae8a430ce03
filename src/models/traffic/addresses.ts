const LOOPBACK = /^(?:localhost|127\.0\.0\.1|\[::1\])$/;
const OWN_ROUTE = /^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{36}(?:[/?]|$)/;

export function isLoopback({ hostname }: URL): boolean {
  return LOOPBACK.test(hostname);
}

/** Whether an address is one of `openRoute`'s, or on one of these hosts. */
export function isLive(url: URL, hosts: readonly string[] = []): boolean {
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const names = isLoopback(url) ? ["localhost", "127.0.0.1", "[::1]"] : [url.hostname];
  const isListed = (host: string): boolean => names.some((name) => host === name || host === `${name}:${port}`);
  return hosts.some((host) => isListed(host.toLowerCase())) || OWN_ROUTE.test(url.href);
}

/** A local service often has another port each time. */
export function stableOrigin(url: URL): string {
  return isLoopback(url) ? `${url.protocol}//localhost` : url.origin;
}

export const LOCAL_ADDRESS = /(?:localhost|127\.0\.0\.1|\[::1\]):\d+/;
