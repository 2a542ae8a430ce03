// npm run bench:gate -- [section …] [--repeats 2000] [--seed 2027]
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { DEFAULT_FALSE_BLOCK, DEFAULT_POWER } from "../../src/core/policy.ts";
import { measure } from "./cell.js";
import { sizePeer } from "./peer.js";
import { NOT_PROMISED, PROMISED, SUITES } from "./settings.js";
import { hiddenRegressions, percent, plansAndTime, reusedBaselines } from "./studies.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { repeats: { type: "string", default: "2000" }, seed: { type: "string", default: "2027" } },
});
const options = { repeats: Number(values.repeats), seed: Number(values.seed) };
const misses = [];

const COLUMNS = [
  "Suite",
  "Drop",
  "Refused %",
  "False blocks %",
  "Inconclusive %",
  "Power %: scaled / broken / log-odds / flaky",
  "Trials: unchanged / scaled",
];

/** Every cell has its own seed, so that one lucky draw cannot flatter a whole table. */
function rowOf(section, setting, { promised, target = Infinity }) {
  const seed = [...`${section} ${setting.name}`].reduce(
    (hash, letter) => (31 * hash + letter.codePointAt(0)) | 0,
    options.seed,
  );
  const { drop, refused, unchanged, regressed } = measure(setting, { ...options, seed });
  const powers = [...regressed.values()].map((outcomes) => outcomes.mean("block"));
  const { falseBlock = DEFAULT_FALSE_BLOCK, power = DEFAULT_POWER } = setting.policy;
  // Inconclusive counts as wrong on both sides, and so does a refusal where there is a target.
  const holds =
    1 - unchanged.mean("pass") <= falseBlock + 1e-9 &&
    Math.min(...powers) >= power &&
    unchanged.mean("trials") <= target;
  if (promised && (!holds || (refused > 0 && target < Infinity))) misses.push(`${section}: ${setting.name}`);
  return [
    setting.name,
    drop.toFixed(3),
    percent(refused),
    percent(unchanged.mean("block")),
    percent(unchanged.mean("inconclusive")),
    powers.map(percent).join(" / "),
    [unchanged, regressed.get("scaled")].map((outcomes) => Math.round(outcomes.mean("trials"))).join(" / "),
  ];
}

function* headline() {
  yield [...COLUMNS, "Target", "t-test, three shapes", "t-test, scaled alone"];
  for (const suite of SUITES) {
    const peers = [["scaled", "broken", "logOdds"], ["scaled"]].map((shapes) => sizePeer(suite, shapes, options));
    yield [...rowOf("table", suite, { promised: true, target: suite.target }), suite.target, ...peers];
  }
}

function* errorRates(section, settings, promised) {
  yield COLUMNS;
  for (const setting of settings) yield rowOf(section, setting, { promised });
}

const SECTIONS = {
  plan: ["Plans, and the CPU time of a whole schedule and verdict", () => plansAndTime(options)],
  table: ["falseBlock 5%, against a fixed-size paired t-test", headline],
  ...Object.fromEntries(
    Object.entries(PROMISED).map(([name, [title, settings]]) => [
      name,
      [title, () => errorRates(name, settings, true)],
    ]),
  ),
  hidden: ["What an average hides", () => hiddenRegressions(options)],
  reused: ["One reused baseline: 50 tasks, drop 0.1, falseBlock 2%", () => reusedBaselines(options)],
  outside: ["Outside the promise", () => errorRates("outside", NOT_PROMISED, false)],
};

const unknown = positionals.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown !== undefined || !(options.repeats >= 10) || !Number.isInteger(options.seed)) {
  console.error(`Usage: [${Object.keys(SECTIONS).join(" | ")} …] [--repeats 10 or more] [--seed whole number]`);
  process.exit(3);
}

console.log(`${options.repeats} repeats a cell, seed ${options.seed}, Node ${process.version}, ${cpus()[0]?.model}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(SECTIONS)) {
  const [title, rows] = SECTIONS[name];
  console.log(`\n## ${title} (${name})\n`);
  let isHeader = true;
  for (const row of rows()) {
    console.log(`| ${row.join(" | ")} |${isHeader ? `\n|${" --- |".repeat(row.length)}` : ""}`);
    isHeader = false;
  }
}
console.log(misses.length === 0 ? "\nEvery promised cell holds." : `\nMissed:\n${misses.join("\n")}`);
process.exitCode = misses.length === 0 ? 0 : 1;
