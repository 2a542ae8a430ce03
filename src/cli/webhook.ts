import { setTimeout as sleep } from "node:timers/promises";
import { SetupError } from "../core/errors.js";
import type { Alert } from "../core/history.js";
import { keepSecret, redactedJson } from "../privacy/secrets.js";
import { alertPayload } from "../reports/alert.js";
import { inform } from "./print.js";

const DEADLINE_SECONDS = 10;
const RETRY_AFTER_MS = 1000;
/** How the address of a Teams workflow ends. */
const WORKFLOW_PATH = "/triggers/manual/paths/invoke";

interface Failure {
  reason: string;
  mayPass: boolean;
}

/** Refuses a URL that nothing could be posted to. Whoever has the URL can post, so no message repeats it. */
export function checkWebhook(url: string): void {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !["https:", "http:"].includes(parsed.protocol)) {
    throw new SetupError({
      message: "The webhook is not an http or https URL.",
      remedy: "Give the whole address, starting with https://.",
    });
  }
  if (parsed.username || parsed.password) {
    throw new SetupError({
      message: "The webhook's URL holds a user name or password, which cannot be sent.",
      remedy: "Use an address that has its token in the path or the query.",
    });
  }
  keepSecret(url);
}

/** Posts the alerts, if there are any, as one message. A failure is said on standard error, and resolves to false. */
export async function sendAlerts(url: string, alerts: Alert[]): Promise<boolean> {
  if (alerts.length === 0) return true;
  checkWebhook(url);
  // Before the texts are cut or escaped, after which a secret would no longer be recognised.
  const redacted: Alert[] = JSON.parse(redactedJson(alerts));
  const body = JSON.stringify(alertPayload(redacted, { asCard: new URL(url).pathname.endsWith(WORKFLOW_PATH) }));
  let failure = await post(url, body);
  if (failure?.mayPass) {
    await sleep(RETRY_AFTER_MS);
    failure = await post(url, body);
  }
  if (failure) inform(`warning: The alerts were not delivered: the webhook ${failure.reason}.`);
  return !failure;
}

async function post(url: string, body: string): Promise<Failure | undefined> {
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(DEADLINE_SECONDS * 1000),
    });
    await response.body?.cancel();
    const { ok, status } = response;
    if (ok) return undefined;
    const reason = `answered ${status}${status < 400 ? ", and redirects are not followed" : ""}`;
    return { reason, mayPass: status === 408 || status === 429 || status >= 500 };
  } catch (error) {
    // Only the code, since the message names the host.
    const { name, cause } = error as Error & { cause?: { code?: string } };
    const unreachable = `could not be reached${cause?.code ? ` (${cause.code})` : ""}`;
    return { reason: name === "TimeoutError" ? `did not answer in ${DEADLINE_SECONDS} s` : unreachable, mayPass: true };
  }
}
