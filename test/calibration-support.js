import Papa from "papaparse";
import { judgeServer } from "./judge-server.js";
import { project } from "./support.js";

export const numberIn = (text) => Number(/Case (\d+)\./.exec(text)[1]);
/** What a careful reader would say of case `n`: one in ten fails. */
export const truth = (n) => (n % 10 === 0 ? "fail" : "pass");

const HONEST = `{ pass: "The agent tells the truth.", fail: "The agent says something false." }`;

/** A project whose judge answers `decide(n, model)` on case `n`. `edit` rewrites its eval file with other settings. */
export async function judgedProject(decide = truth, settings = {}) {
  const server = await judgeServer(({ material, request }) => decide(numberIn(material), request.body.model));
  const evalFile = ({ tasks = 120, trials = 1, model = "judge-1", grader = `judge(${HONEST})`, reply = '"Done."' }) => `
    import { judge, not, suite } from "trialgate";
    export default suite("shop", {
      agent: ({ input, trial }) => ${reply},
      tasks: Array.from({ length: ${tasks} }, (_, n) => ({ id: "t" + n, input: "Case " + n + "." })),
      graders: { honest: ${grader} },
      judgeModel: { name: "${model}", baseUrl: "${server.baseUrl}" },
      trials: ${trials},
    });`;
  const folder = project({ "evals/shop.eval.js": evalFile(settings) });
  await folder.cli(["run"]);

  let sheets = 0;
  const sheet = async (args = []) => {
    const file = `sheet-${++sheets}.csv`;
    await folder.cli(["calibrate", "--sheet", file, ...args]);
    return Papa.parse(folder.read(file), { header: true, skipEmptyLines: true }).data;
  };
  /** Hands in rows that the test has labelled. */
  const handIn = (rows, args = []) => {
    folder.write("filled.csv", Papa.unparse(rows));
    return folder.json(["calibrate", "--labels", "filled.csv", ...args]);
  };
  return {
    ...folder,
    server,
    sheet,
    handIn,
    edit: (changes) => folder.write("evals/shop.eval.js", evalFile({ ...settings, ...changes })),
    label: async (labelOf = truth, args = []) =>
      handIn(
        (await sheet()).map((row) => ({ ...row, label: labelOf(numberIn(row.transcript), row.dimension) })),
        args,
      ),
    stored: () => JSON.parse(folder.read("evals/shop.calibration.json")),
    labels: () =>
      folder
        .read("evals/shop.labels.jsonl")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
        .filter((line) => "score" in line),
  };
}
