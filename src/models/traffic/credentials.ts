import { isObject, type Json } from "../../core/json.js";
import { isLikeSecret, isSecretName, keepSecret, STAND_IN } from "../../privacy/secrets.js";
import type { HeaderValues } from "./tape.js";

/** These change with every request, so each would only lengthen the search for secrets. */
const ONE_TIME = /idempotency|signature|^AWS4-/i;
const PASSWORD = /passw(?:or)?d/i;

/** Keeps the keys in a request's headers and address secret from now on, wherever they are echoed. */
export function keepCredentials(url: URL, headers: HeaderValues): void {
  const named = url.search ? [...Object.entries(headers), ...url.searchParams] : Object.entries(headers);
  for (const [name, value] of named) {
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

export function withoutSecretFields(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutSecretFields);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => {
      // A field that is only called `key` is as often a record's id.
      const isSecret = typeof field === "string" && !/^key$/i.test(name) && isSecretField(name, field);
      return [name, isSecret ? STAND_IN : withoutSecretFields(field)];
    }),
  );
}

function isSecretField(name: string, value: string): boolean {
  return PASSWORD.test(name) || (isSecretName(name) && isLikeSecret(value));
}
