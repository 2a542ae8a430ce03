import type { Measurement, PairRow } from "../../core/labels.js";
import type { Pair } from "../../stats/agreement.js";
import { doubtsAbout, measureDimension } from "./dimension.js";

const isVerdict = (value: number): boolean => value === 0 || value === 1;

/** Measures each group as a dimension of its own, taking its rows for a simple random sample. */
export function measurePairs(name: string, groups: Map<string, PairRow[]>): Measurement {
  const measured = [...groups].map(([dimension, rows]) => {
    const labelled = rows.filter(({ human }) => human !== null);
    const pairs = labelled.filter((row): row is PairRow & Pair => row.judge !== null);
    const decidedBy = pairs.every(({ human, judge }) => isVerdict(human) && isVerdict(judge)) ? "kappa" : "pearson";
    const about = { name: dimension, decidedBy, unknown: labelled.length - pairs.length } as const;
    return {
      figures: measureDimension(about, [{ pairs, population: pairs.length }]),
      disagreements: pairs.filter(({ human, judge }) => human !== judge).map((row) => ({ dimension, ...row })),
      unlabelled: rows.length - labelled.length,
    };
  });
  const dimensions = measured.map(({ figures }) => figures);
  const unlabelled = measured.reduce((sum, each) => sum + each.unlabelled, 0);
  return {
    name,
    calibrated: dimensions.every(({ calibrated }) => calibrated),
    dimensions,
    disagreements: measured.flatMap(({ disagreements }) => disagreements),
    notes: [
      ...(unlabelled > 0 ? [`Rows without a label, which are left out: ${unlabelled}.`] : []),
      ...doubtsAbout(dimensions),
    ],
  };
}
