import { keepSecretsOf, redactText } from "../privacy/secrets.js";

/** Takes secrets out of what the user's code prints. Only this process knows the keys that were given in code. */
export function redactOutput(): void {
  for (const stream of [process.stdout, process.stderr]) {
    const write = stream.write.bind(stream) as (chunk: unknown, ...rest: unknown[]) => boolean;
    stream.write = (chunk: unknown, ...rest: unknown[]): boolean => {
      if (typeof chunk !== "string") return write(chunk, ...rest);
      // The code may have loaded a .env file since the last look.
      keepSecretsOf(process.env);
      return write(redactText(chunk), ...rest);
    };
  }
}
