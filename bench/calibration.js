// How often the intervals of `calibrate` cover the truth, and how far its kappa is off, with its own way of picking.
import { measure } from "../src/judges/calibration/measure.js";
import { questionsOf, studyOf } from "../src/judges/calibration/study.js";
import { agreementOf, FIGURES } from "../src/stats/agreement.js";
import { gammaDraws } from "../src/stats/gamma-draws.js";

/** The share of true passes, and the chances that the judge errs on a pass and on a failure. */
export const SETTINGS = {
  balanced: { passes: 0.5, errs: [0.1, 0.1] },
  "rare failures": { passes: 0.9, errs: [0.02, 0.3] },
  "rare failures, good judge": { passes: 0.9, errs: [0.01, 0.05] },
  "very rare failures, poor judge": { passes: 0.975, errs: [0, 0.7] },
  "50 labels": { passes: 0.7, errs: [0.05, 0.2], count: 50 },
  "picked for another judge": { passes: 0.8, errs: [0.05, 0.2], earlierErrs: [0.15, 0.3] },
  scores: { passes: 0.6, errs: [0.1, 0.2], partial: "Half." },
};

const TRANSCRIPTS = 600;

export function simulate({ passes, errs, earlierErrs, count, partial }, repeats) {
  const gamma = gammaDraws(7);
  const chance = (share) => Math.exp(-gamma(1)) < share;
  const answerTo = (human, [onPass, onFailure]) => {
    if (!chance(human === 1 ? onPass : onFailure)) return human;
    if (!partial) return 1 - human;
    return human === 0.5 ? +chance(0.5) : 0.5;
  };
  const anyCase = () => {
    const human = chance(passes) ? 1 : partial && chance(0.5) ? 0.5 : 0;
    return { human, judge: answerTo(human, errs), earlier: earlierErrs && answerTo(human, earlierErrs) };
  };
  const truth = agreementOf([{ pairs: Array.from({ length: 300_000 }, anyCase), population: 1 }]);

  const dimensions = [{ name: "good", pass: "Good.", fail: "Bad.", partial, weight: 1 }];
  const caseloadOf = (cases, side) => {
    const subjectOf = ({ [side]: score }, id) => ({
      id: String(id),
      trials: [{ run: "run", task: String(id), index: 0 }],
      verdict: score === 1 ? "pass" : "fail",
      answers: [{ name: "good", score }],
    });
    const subjects = new Map(cases.map((each, id) => [String(id), subjectOf(each, id)]));
    return { judge: { name: "judge", fingerprint: side, dimensions }, subjects, versions: [], leftOut: {} };
  };

  const covered = Object.fromEntries(FIGURES.map((figure) => [figure, 0]));
  const sums = { kappa: 0, unweighted: 0, width: 0, calibrated: 0 };
  for (let repeat = 0; repeat < repeats; repeat++) {
    const cases = Array.from({ length: TRANSCRIPTS }, anyCase);
    const picked = studyOf(caseloadOf(cases, earlierErrs ? "earlier" : "judge"), { draws: [], labels: [] }, { count });
    const labels = questionsOf(picked).map(({ about }) => ({ ...about, score: cases[about.transcript].human }));
    const set = { draws: [picked.draw], labels };
    const [{ kappa, intervals, calibrated }] = measure(studyOf(caseloadOf(cases, "judge"), set), set).dimensions;
    for (const figure of FIGURES) {
      const [low, high] = intervals[figure] ?? [];
      covered[figure] += low <= truth[figure] && truth[figure] <= high;
    }
    sums.kappa += kappa;
    sums.calibrated += calibrated;
    sums.width += intervals.kappa ? intervals.kappa[1] - intervals.kappa[0] : 0;
    sums.unweighted += agreementOf([{ pairs: labels.map(({ transcript }) => cases[transcript]), population: 1 }]).kappa;
  }
  const means = (totals) => Object.fromEntries(Object.entries(totals).map(([name, total]) => [name, total / repeats]));
  return { trueKappa: truth.kappa, ...means(sums), coverage: means(covered) };
}

// Piped into Node by `npm run bench:calibration`, and not imported.
if (process.argv[1] === "-") {
  for (const [name, setting] of Object.entries(SETTINGS)) {
    console.log(
      name,
      JSON.stringify(simulate(setting, 1000), (_, value) => +value.toFixed?.(3) || value),
    );
  }
}
