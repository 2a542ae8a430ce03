import { keepSecretsOf } from "../privacy/secrets.js";
import { childVariables } from "./child-variables.js";
import type { McpEnvironmentOptions } from "./mcp.js";
import { type connectTo, httpTransport } from "./mcp-client.js";
import { ProcessTransport } from "./mcp-process.js";
import { badOption, checkedTexts } from "./options.js";

type Options = McpEnvironmentOptions<unknown>;

export function checkMcpOptions(options: Options): void {
  const { command, url, shared, only, snapshot } = options;
  if ((command === undefined) === (url === undefined)) {
    throw badOption("command", "The environment needs exactly one server.", "Give either `command` or `url`.");
  }
  const misplaced = (url === undefined ? (["headers", "shared"] as const) : (["env"] as const)).find(
    (name) => options[name],
  );
  if (misplaced) throw badOption(misplaced, `It is for a server with a \`${url ? "command" : "url"}\`.`, "Remove it.");
  if (url !== undefined && shared !== true) {
    const message = "All trials would act on this one server, for real, and see what the others did.";
    throw badOption(
      "url",
      message,
      "Use `command` for a fresh server in each trial; or, if this is meant, add `shared: true`.",
    );
  }
  for (const name of ["setup", "snapshot"] as const) {
    if (options[name] !== undefined && typeof options[name] !== "function")
      throw badOption(name, "It is not a function.", "Give one, or remove it.");
  }
  if (only !== undefined && !isTextList(only))
    throw badOption("only", "It is not a list of names.", "Name one tool or more.");
  const comparing = (["ignore", "unordered"] as const).find((name) => options[name]);
  if (comparing && !snapshot)
    throw badOption(comparing, "There is no state to compare.", "Give a snapshot() function.");
}

/** The way to the server for one trial. */
export function transportOf(
  options: Options,
  dir: string,
  cwd: string,
  now: Date | undefined,
): Parameters<typeof connectTo>[0] {
  if (options.url !== undefined) {
    const url = URL.canParse(String(options.url)) ? new URL(options.url) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.password) {
      throw badOption(
        "url",
        "It is not a plain HTTP URL.",
        "Give one like http://localhost:3000/mcp, and put credentials in `headers`.",
      );
    }
    const headers = checkedTexts("headers", options.headers);
    for (const [name, value] of [...Object.entries(headers), ...url.searchParams]) {
      keepSecretsOf({ [/auth|cookie/i.test(name) ? "TOKEN" : name.replaceAll("-", "_")]: value.replace(/^\w+ /, "") });
    }
    return httpTransport(url, headers);
  }
  const command = typeof options.command === "function" ? options.command({ dir }) : options.command;
  if (!command || !isTextList([command].flat())) {
    throw badOption("command", "It is not a command.", 'Give text, or a list such as ["node", "server.js"].');
  }
  const env = checkedTexts("env", typeof options.env === "function" ? options.env({ dir }) : options.env);
  keepSecretsOf(env);
  // Launchers such as npx and uvx keep their caches at home.
  const { HOME, USERPROFILE, APPDATA } = process.env;
  return new ProcessTransport([command, { cwd, env: childVariables(now, { HOME, USERPROFILE, APPDATA, ...env }) }]);
}

function isTextList(value: unknown): boolean {
  return Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === "string");
}
