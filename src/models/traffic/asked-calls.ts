import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { jsonIn } from "./model-calls.js";

export interface AskedCall {
  name: string;
  /** Text, if the model wrote no JSON. */
  args: Json;
}

/** Told as soon as an answer names a tool. The promise gives all its calls once it has ended, and never rejects. */
export type OnCalls = (calls: Promise<AskedCall[]>) => void;

interface Growing extends AskedCall {
  /** Its place in the answer, by which a stream adds to it. */
  at?: Json;
  id?: Json;
  /** Of the arguments, so far. */
  text: string;
}

const objectsIn = (list: unknown): JsonObject[] => (Array.isArray(list) ? list.filter(isObject) : []);

/** Gathers the tool calls of one answer, from its body or its events, in OpenAI's, Anthropic's or Gemini's API. */
export class AskedCalls {
  private readonly calls: Growing[] = [];
  private resolve: ((calls: AskedCall[]) => void) | undefined;

  constructor(private readonly onCalls: OnCalls | undefined) {}

  add(part: Json | undefined): void {
    for (const each of objectsIn([part].flat())) {
      this.addChat(each);
      this.addResponses(each);
      this.addMessages(each);
      this.addGemini(each);
    }
  }

  end(): void {
    this.resolve?.(this.calls.map(({ name, args, text }) => ({ name, args: text ? (jsonIn(text) ?? text) : args })));
  }

  private addChat({ choices }: JsonObject): void {
    const choice = objectsIn(choices).find(({ index }) => !index);
    for (const { index, id, function: call } of objectsIn(Object(choice?.message ?? choice?.delta).tool_calls)) {
      const { name, arguments: args } = Object(call);
      // Some servers repeat the name and id in each piece, and some give every call the same index or none.
      const latest = this.latestAt(index);
      if (choice?.message || !latest || (id && id !== latest.id)) this.begin(name, args, index, id);
      this.extend(index, args);
    }
  }

  private addResponses({ type, item, output, output_index: at }: JsonObject): void {
    for (const call of objectsIn(output ?? [item]).filter((each) => each.type === "function_call")) {
      if (output || !this.latestAt(at)) this.begin(call.name, {}, at);
      if (type !== "response.output_item.added") this.extend(at, call.arguments);
    }
  }

  private addMessages({ content, content_block: block, index, delta }: JsonObject): void {
    for (const { type, name, input } of objectsIn(content ?? [block])) {
      if (type === "tool_use") this.begin(name, input, index);
    }
    this.extend(index, Object(delta).partial_json);
  }

  private addGemini({ candidates }: JsonObject): void {
    for (const { functionCall: call } of objectsIn(Object(objectsIn(candidates)[0]?.content).parts)) {
      if (isObject(call)) this.begin(call.name, call.args);
    }
  }

  private begin(name: unknown, args: unknown, at?: Json, id?: Json): void {
    if (typeof name !== "string" || name === "") return;
    this.calls.push({ name, args: isObject(args) ? (args as JsonObject) : {}, at, id, text: "" });
    if (this.calls.length > 1) return;
    this.onCalls?.(
      new Promise((resolve) => {
        this.resolve = resolve;
      }),
    );
  }

  private extend(at: Json | undefined, text: unknown): void {
    const call = this.latestAt(at);
    if (call && typeof text === "string") call.text += text;
  }

  private latestAt(at: Json | undefined): Growing | undefined {
    return this.calls.findLast((call) => call.at === at);
  }
}
