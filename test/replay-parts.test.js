import { judge, similarTo, toolLoop } from "trialgate";
import { describe, expect, test } from "vitest";
import { application, DONE, FINISHED, isInstalled, REFUND, shop } from "./frameworks/support.js";
import { HONEST, judgeServer } from "./judge-server.js";
import { modelServer } from "./model-server.js";
import { deck, sendJson, service } from "./traffic-support.js";

const LIMITED = { status: 429, headers: { "retry-after-ms": "1" } };
const refunding = ({ results }) => (results.length > 0 ? DONE : { calls: [REFUND] });
const faults = [{ tool: "refund", kind: "timeout", rate: 0.5 }];
const tasks = [{ id: "refund", input: "Refund A.", faults, expect: { actions: [REFUND] } }];

const gist = ({ all }) =>
  all
    .toSorted((a, b) => a.index - b.index)
    .map(({ status, reply, usage, grades }) => [
      status,
      reply,
      usage,
      grades.map((grade) => [grade.status, grade.score]),
    ]);

/** A script whose first answer is a rate limit. */
function limitedAtFirst(script) {
  let asked = 0;
  return (request) => (asked++ === 0 ? LIMITED : script(request));
}

async function expectSameReplay(options, ...servers) {
  const tape = deck({ environment: shop, tasks, trials: 6, ...options });
  const recorded = await tape.record({}, { seed: 1 });
  expect([recorded.passed > 0, recorded.failed > 0, recorded.errored]).toEqual([true, true, 0]);
  const counts = () => servers.map(({ requests }) => requests.length);
  const before = counts();
  expect(gist(await tape.replay())).toEqual(gist(recorded));
  expect(counts()).toEqual(before);
}

test("a judge, embeddings and seeded faults replay, also after rate limits", async () => {
  const model = await modelServer(limitedAtFirst(refunding));
  const judging = await judgeServer([LIMITED, "pass"]);
  const embedding = await service((response) =>
    sendJson(response, { data: [{ embedding: [1, 0.1] }, { embedding: [1, 0.3] }] }),
  );
  const near = similarTo("Done.", { model: { name: "e", baseUrl: embedding.url }, passMark: 0.5 });
  const agent = toolLoop({ model: { name: "m", baseUrl: model.baseUrl } });
  const options = { agent, graders: { near, honest: judge(HONEST) }, judgeModel: judging.model };
  await expectSameReplay(options, model, judging, embedding);
  expect([judging.requests.length > 1, embedding.requests.length > 0]).toEqual([true, true]);
});

describe.skipIf(!isInstalled)("a framework's agent replays, also after a rate limit", () => {
  test.each(["ToolLoopAgent", "createAgent", "Agents SDK"])("%s", async (name) => {
    const app = await application(limitedAtFirst(refunding));
    await expectSameReplay({ agent: FINISHED[name](app, ["refund"]) }, app);
  });
});
