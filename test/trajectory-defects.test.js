import { expect, test } from "vitest";
import { defects } from "./peers/defects.js";
import { shopEval } from "./shop.js";
import { project } from "./support.js";
import { grade, refusalOf } from "./trajectory-support.js";

test.each(defects.map((defect) => [defect.id, defect.title, defect]))("%s: %s", async (_id, _title, defect) => {
  const { made, right } = defect;
  if (typeof right === "string") expect(await refusalOf({ made, expect: defect.expect })).toContain(right);
  else expect(await grade(made, defect.expect)).toMatchObject(right);
});

test("A12: a subset match that is the only check is warned of, since an idle agent passes it", async () => {
  const tasks = `tasks: [
    { id: "alone", input: "Go.", expect: { calls: [{ name: "verify" }], match: "subset" } },
    { id: "backed", input: "Go.", expect: { calls: [{ name: "verify" }], match: "subset", says: "refunded" } },
  ]`;
  const { stderr } = await project({ "shop.eval.js": shopEval(tasks) }).cli(["run"]);
  expect(stderr).toMatch(/warning: .*"alone".*an agent that does nothing meets it/);
  expect(stderr).not.toMatch(/warning: .*"backed"/);
});
