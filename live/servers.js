import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Resolves to `{ model: { name, baseUrl }, stop }`: the server at `LIVE_MODEL_URL`, or else SmolLM2 on loopback. */
export function chatServer(size = "135M") {
  // Flash attention halves the speed on a CPU.
  const options = ["--chat-template-file", here("chat.jinja"), "--ctx-size", "8192", "--flash-attn", "off"];
  return named("LIVE_MODEL") ?? start(`SmolLM2-${size}-Instruct`, [...options, "--predict", "256"]);
}

/** The same for `/embeddings`: the server at `LIVE_EMBEDDING_URL`, or else MiniLM, which takes 512 tokens a text. */
export function embeddingServer() {
  return named("LIVE_EMBEDDING") ?? start("all-MiniLM-L6-v2", ["--embeddings"]);
}

function named(prefix) {
  const [baseUrl, name, apiKey] = ["URL", "NAME", "KEY"].map((part) => process.env[`${prefix}_${part}`] || undefined);
  return baseUrl && Promise.resolve({ model: { name: name ?? "default", baseUrl, apiKey }, stop: async () => {} });
}

async function start(name, options) {
  execFileSync("bash", [here("install")], { stdio: "inherit" });
  const threads = process.env.LIVE_THREADS ? ["--threads", process.env.LIVE_THREADS] : [];
  const address = ["--host", "127.0.0.1", "--port", "0"];
  const server = spawn(
    "llama-server",
    [
      "--model",
      here(`.cache/${name}.gguf`),
      "--alias",
      name,
      "--parallel",
      "1",
      "--offline",
      ...address,
      ...threads,
      ...options,
    ],
    {
      env: { ...process.env, PATH: here(".cache/llama/bin") + delimiter + process.env.PATH },
      stdio: ["ignore", "ignore", "pipe"],
    },
  );
  const kill = () => server.kill("SIGKILL");
  process.once("exit", kill);
  const closed = once(server, "close").finally(() => process.off("exit", kill));
  const stop = async () => {
    kill();
    await closed;
  };

  let lastLines = [];
  const origin = await new Promise((resolve, reject) => {
    createInterface(server.stderr).on("line", (line) => {
      lastLines = [...lastLines.slice(-9), line];
      const found = /server is listening on (http:\S+)/.exec(line);
      if (found) resolve(found[1]);
    });
    closed.then(() => reject(new Error(`llama-server ended before it was ready:\n${lastLines.join("\n")}`)), reject);
  });
  return { model: { name, baseUrl: `${origin}/v1` }, stop };
}
