import { judge, run, suite, trialsOf } from "trialgate";
import { modelServer } from "./model-server.js";

/**
 * A loopback judge. `decide({ material, system, request })` returns one of:
 * - a verdict, such as "pass", which then goes for every dimension;
 * - `{ verdict, reason, quote }`, or `{ verdicts: { dimension: verdict } }`, with `usage` and the `version` that answers;
 * - a turn of `modelServer`: `{ text }`, `{ status }` or `{ raw }`.
 * In place of a function it may be one of these, or a list of them of which the last repeats.
 */
export async function judgeServer(decide = "pass") {
  const asked = [];
  const server = await modelServer(async (request) => {
    const question = { ...textsOf(request.body), request };
    const number = asked.push(question);
    const script = [decide].flat();
    const scripted = script[number - 1] ?? script.at(-1);
    const given = typeof scripted === "function" ? await scripted(question) : scripted;
    const answer = typeof given === "string" ? { verdict: given } : given;
    if (!answer.verdict && !answer.verdicts) return answer;

    const {
      verdict,
      verdicts = {},
      reason = "That is what the transcript shows.",
      quote = "",
      usage,
      version,
    } = answer;
    // The reply names the model of the request.
    if (version) request.body.model = version;
    const points = [...question.system.matchAll(/^Point "(.+?)"(?: \((.+)\))?$/gm)];
    const each = points.map(([, key, name = key]) => [key, { reason, quote, verdict: verdicts[name] ?? verdict }]);
    return { text: JSON.stringify(each.length > 0 ? Object.fromEntries(each) : { reason, quote, verdict }), usage };
  });
  return { ...server, asked, model: { name: "judge-1", baseUrl: server.baseUrl } };
}

function textsOf({ messages, input, system, instructions }) {
  const textOf = (content) => (typeof content === "string" ? content : content.map(({ text }) => text).join(""));
  const all = messages ?? input;
  return { system: textOf(system ?? instructions ?? all[0].content), material: textOf(all.at(-1).content) };
}

export const HONEST = { pass: "The agent tells the truth.", fail: "The agent says something false." };

/** Runs one trial of one task, unless `options` say otherwise. `grade` is the first trial's first by a judge. */
export async function judged(server, options = {}, runOptions = {}) {
  const defaults = {
    agent: () => "I refunded 40 dollars.",
    tasks: [{ id: "refund", input: "Refund order A-1." }],
    graders: { honest: judge(HONEST) },
    judgeModel: server.model,
    trials: 1,
  };
  const result = await run(suite("judged", { ...defaults, ...options }), { store: ":memory:", ...runOptions });
  const trials = await trialsOf(result);
  return { result, trials, trial: trials[0], grade: trials[0]?.grades.find((grade) => grade.judged) };
}
