import { isObject, type Json } from "../../core/json.js";
import { isLikeSecret, isSecretName, keepSecret, STAND_IN } from "../../privacy/secrets.js";
import type { HeaderValues } from "./tape.js";

/** These change with every request, so each would only lengthen the search for secrets. */
const ONE_TIME = /idempotency|signature|^AWS4-/i;
const PASSWORD = /passw(?:or)?d$/i;
/** Such as `issue_key` or `token_id`. Taking these out would make different requests look alike. */
const IDENTIFIER =
  /(?<!^|(?:api|access|secret|private|subscription|licen[cs]e|app|auth|consumer)[-_]?)key$|[-_](?:id|type|name|url)$/i;

/** Keeps the keys in a request's headers and address secret from now on, wherever they are echoed. */
export function keepCredentials(url: URL, headers: HeaderValues): void {
  const parameters = url.search ? [...url.searchParams].filter(([name]) => !IDENTIFIER.test(name)) : [];
  for (const [name, value] of [...Object.entries(headers), ...parameters]) {
    if (!isSecretName(name) || ONE_TIME.test(name) || ONE_TIME.test(value)) continue;
    const credential = value.replace(/^(?:Bearer|Basic|Token) +/i, "");
    // A local server takes any key, and one such as "lm-studio" may well be a word of the conversation.
    if (isLikeSecret(credential) || (/authorization|api-?key/.test(name) && credential.length > 12))
      keepSecret(credential);
  }
}

/** Servers set a new cookie with each response, so only those are kept that turn up in `text`. */
export function keepEchoedCookies(headers: (HeaderValues | undefined)[], text: string): void {
  const cookies = headers.flatMap((each) => [each?.cookie, each?.["set-cookie"]]).join(";");
  for (const [, value = ""] of cookies.matchAll(/(?<!expires|domain|path|max-age)="?([^;,"\s]+)/gi)) {
    if (isLikeSecret(value) && text.includes(value)) keepSecret(value);
  }
}

/** For a query or a form. */
export function withoutSecretParameters(text: string): string {
  return text.replace(/(?<=^\??|&)([^?&=]+)=([^&]*)/g, (pair, name: string, value: string) =>
    isSecretField(name, value) ? `${name}=${STAND_IN}` : pair,
  );
}

/** What it takes out is kept secret from then on, since a tool may have handed it to the model. */
export function withoutSecretFields(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutSecretFields);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => {
      // A field that is only called `key` is as often a record's id.
      if (typeof field !== "string" || /^key$/i.test(name) || !isSecretField(name, field))
        return [name, withoutSecretFields(field)];
      if (!ONE_TIME.test(name) && isLikeSecret(field)) keepSecret(field);
      return [name, STAND_IN];
    }),
  );
}

function isSecretField(name: string, value: string): boolean {
  return PASSWORD.test(name) || (isSecretName(name) && !IDENTIFIER.test(name) && isLikeSecret(value));
}
