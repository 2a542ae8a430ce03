import { isLikeSecret, isSecretName, keepSecret } from "../../privacy/secrets.js";
import type { HeaderValues } from "./tape.js";

/** These change with every request, so each would only lengthen the search for secrets. */
const ONE_TIME = /idempotency|signature|^AWS4-/i;

/** Keeps the keys in a request's headers and address secret from now on, wherever they are echoed. */
export function keepCredentials(url: URL, headers: HeaderValues): void {
  for (const [name, value] of [...Object.entries(headers), ...url.searchParams]) {
    if (!isSecretName(name) || ONE_TIME.test(name) || ONE_TIME.test(value)) continue;
    const credential = value.replace(/^(?:Bearer|Basic|Token) +/i, "");
    if (isLikeSecret(credential) || /authorization|api-?key/.test(name)) keepSecret(credential);
  }
}
