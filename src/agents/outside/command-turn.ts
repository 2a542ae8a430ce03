import type { AgentInput, AgentReply } from "../../core/agent.js";
import type { JsonObject } from "../../core/json.js";
import { asChatMessages } from "../../formats/as-chat.js";
import { decodeText } from "../../formats/text.js";
import { proxyVariables } from "../../models/traffic/proxy.js";
import { AgentProcess } from "./agent-process.js";
import type { Command } from "./command.js";
import { failureOf } from "./command-failure.js";
import { variablesOf } from "./command-line.js";
import { withoutVendorsOfDotenv } from "./dotenv.js";
import { openBridge } from "./mcp-bridge.js";
import { Steps } from "./steps.js";
import { answerIn, MAX_REPLY_BYTES, plainReply, replyFrom, requestOf, tooLong } from "./wire.js";

type Speak = (turn: AgentInput) => Promise<string | AgentReply>;

/** After its last reply, time for the agent to tidy up, and for a call that it still makes to be seen. */
const GRACE_MS = 1000;

export async function takeTurn(command: Command, turn: AgentInput): Promise<string | AgentReply> {
  // By command, since a function agent may use several.
  turn.memory.commands ??= new Map<Command, Speak>();
  const speak: Speak = turn.memory.commands.get(command) ?? (await open(command, turn));
  if (!turn.isOnlyTurn) turn.memory.commands.set(command, speak);
  const reply = await speak(turn);
  command.hasWorked = true;
  return reply;
}

async function open(command: Command, turn: AgentInput): Promise<Speak> {
  const steps = new Steps(turn, command);
  const url = await openBridge(turn, steps, () => {
    command.hasWorked = true;
  });
  const given = variablesOf(command);
  const env = {
    // On a pipe Python holds output back, and takes its encoding from the locale.
    PYTHONUNBUFFERED: "1",
    PYTHONIOENCODING: "utf-8",
    ...given,
    ...withoutProxyOnLoopback(given),
    ...(command.proxy !== false && (await proxyVariables(turn, withoutVendorsOfDotenv(command, given), steps.onCalls))),
    TRIALGATE_MCP_URL: url,
    TRIALGATE_TRIAL: JSON.stringify(turn.trial),
  };
  turn.signal.throwIfAborted();
  const speak: Speak =
    command.format === "jsonl" ? speakJsonLines(command, env, turn) : (each) => speakText(command, env, each);
  return (each) => speak(each).finally(steps.allBegun);
}

/** Most HTTP clients would send even a request for loopback to a company's proxy. */
function withoutProxyOnLoopback(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const exempt = env.no_proxy || env.NO_PROXY;
  if (exempt === "*" || !Object.keys(env).some((name) => /^(?:http|all)_proxy$/i.test(name))) return {};
  const all = exempt ? `${exempt},127.0.0.1` : "127.0.0.1";
  return { NO_PROXY: all, no_proxy: all };
}

/** Only its exit says that a plain reply is complete, so each turn has a process of its own. */
async function speakText(command: Command, env: NodeJS.ProcessEnv, turn: AgentInput): Promise<string> {
  const lines: Buffer[] = [];
  let size = 0;
  const running = new AgentProcess(command, env, (line) => {
    lines.push(line);
    size += line.length;
    if (size > MAX_REPLY_BYTES) running.overflow();
  });
  turn.onEnd(() => running.stop());
  running.send(`${asText(turn)}\n`);
  running.endInput();

  const ending = await running.ended;
  if (running.hasOverflowed) throw tooLong("The command's output");
  const output = plainReply(Buffer.concat(lines));
  if (ending.code === 0) return output;
  // Some programs print their last words on standard output.
  if (running.log.gist === undefined) for (const line of output.split("\n")) running.log.add(line);
  throw failureOf(command, ending, running.log);
}

function asText({ input, messages }: AgentInput): string {
  if (messages.length === 1) return input;
  return asChatMessages(messages)
    .map((message) => {
      const calls = ("tool_calls" in message && message.tool_calls) || [];
      const made = calls.map(({ function: call }) => `${call.name}(${call.arguments})`);
      return `${message.role}: ${[message.content, ...made].filter(Boolean).join("\n")}`;
    })
    .join("\n\n");
}

function speakJsonLines(command: Command, env: NodeJS.ProcessEnv, { onEnd }: AgentInput): Speak {
  let awaiting: ((answer: JsonObject) => void) | undefined;
  let hasSpokenOutOfTurn = false;
  const running = new AgentProcess(command, env, (bytes) => {
    const line = decodeText(bytes);
    const answer = answerIn(line);
    if (!answer) return running.log.add(line);
    hasSpokenOutOfTurn ||= !awaiting;
    awaiting?.(answer);
    awaiting = undefined;
  });
  onEnd(() => running.stop(awaiting ? 0 : GRACE_MS));

  return async (turn) => {
    if (hasSpokenOutOfTurn) throw new Error("The command wrote two replies to one message.");
    const answered = new Promise<JsonObject>((resolve) => {
      awaiting = resolve;
    });
    running.send(`${JSON.stringify(requestOf(turn))}\n`);
    // For a script that reads to the end of its input.
    if (turn.isOnlyTurn) running.endInput();
    const first = await Promise.race([answered.then((answer) => ({ answer })), running.ended]);
    if ("answer" in first) return replyFrom(first.answer);
    if (running.hasOverflowed) throw tooLong("A line of the command's output");
    throw failureOf(command, first, running.log);
  };
}
