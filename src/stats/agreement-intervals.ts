import {
  type AgreementFigures,
  addScaled,
  FIGURES,
  figuresOf,
  noSums,
  type Pair,
  type PairStratum,
  type ScoreScale,
  type Sums,
  scaleOf,
  termsOf,
} from "./agreement.js";
import { gammaDraws } from "./gamma-draws.js";
import { meanOf } from "./sums.js";

export type AgreementIntervals = Partial<Record<keyof AgreementFigures, [low: number, high: number]>>;

/** Pairs that get one random weight together, and the mean of their terms. */
interface Cell {
  count: number;
  terms: ArrayLike<number>;
}

const MAX_CELLS = 200;

/**
 * 95% intervals, by a Bayesian bootstrap within each stratum. A bootstrap alone knows of no error that the sample
 * lacks, and would call 50 agreements proof of a perfect judge. So it is made a second time with a prior, which
 * for verdicts is the uniform one, and each interval covers both.
 */
export function agreementIntervals(strata: PairStratum[], draws = 2000): AgreementIntervals {
  const scale = scaleOf(strata);
  const parts = strata
    .filter(({ pairs }) => pairs.length > 0)
    .map((stratum) => ({ ...stratum, seen: cellsOf(stratum.pairs, scale), prior: priorOf(stratum, scale) }));
  const gamma = gammaDraws(1);
  const plain: AgreementFigures[] = [];
  const cautious: AgreementFigures[] = [];
  const [part, without, withPrior] = [noSums(scale), noSums(scale), noSums(scale)];
  const addPart = (cells: Cell[], total: Sums, share: number): void => {
    for (const { count, terms } of cells) addScaled(part, terms, gamma(count));
    addScaled(total, part, share / (part[0] as number));
  };
  for (let draw = 0; draw < draws; draw++) {
    without.fill(0);
    withPrior.fill(0);
    for (const { population, seen, prior } of parts) {
      // The runs are themselves a sample of what the agent does, so the sizes of the strata vary too.
      const share = gamma(population);
      part.fill(0);
      addPart(seen, without, share);
      addPart(prior, withPrior, share);
    }
    plain.push(figuresOf(without, scale));
    cautious.push(figuresOf(withPrior, scale));
  }
  const intervals: AgreementIntervals = {};
  for (const figure of FIGURES) {
    const [a, b] = [plain, cautious].map((all) => middleOf(all.map((figures) => figures[figure])));
    if (a && b) intervals[figure] = [Math.min(a[0], b[0]), Math.max(a[1], b[1])];
  }
  return intervals;
}

function middleOf(values: (number | null)[]): [number, number] | undefined {
  const sorted = Float64Array.from(values.filter((value) => value !== null)).sort();
  const tail = Math.floor(sorted.length * 0.025);
  return sorted.length > 0 ? [sorted[tail] as number, sorted[sorted.length - 1 - tail] as number] : undefined;
}

/** Equal pairs share a cell. Scores that are not classes are dealt to a bounded number of cells by chance. */
function cellsOf(pairs: Pair[], scale: ScoreScale): Cell[] {
  const { classes } = scale;
  const gamma = gammaDraws(2);
  const cells = new Map<number, Sums>();
  for (const [at, pair] of pairs.entries()) {
    const dealt = (): number => (pairs.length > MAX_CELLS ? Math.floor(Math.exp(-gamma(1)) * MAX_CELLS) : at);
    const key =
      classes.length > 0 ? classes.indexOf(pair.human) * classes.length + classes.indexOf(pair.judge) : dealt();
    const sums = cells.get(key) ?? noSums(scale);
    addScaled(sums, termsOf(pair, scale), 1);
    cells.set(key, sums);
  }
  // In a fixed order, so that the order of the rows changes nothing.
  return [...cells]
    .sort(([a], [b]) => a - b)
    .map(([, sums]) => ({ count: sums[0] as number, terms: sums.map((sum) => sum / (sums[0] as number)) }));
}

/** Imagined pairs in which label and answer have nothing to do with each other: four in all, or two for one answer. */
function priorOf({ pairs, oneAnswer }: PairStratum, scale: ScoreScale): Cell[] {
  const { classes } = scale;
  const valuesOf = (side: keyof Pair): number[] => {
    if (classes.length > 0) return classes;
    const mean = meanOf(pairs, (pair) => pair[side]);
    const deviation = Math.sqrt(meanOf(pairs, (pair) => (pair[side] - mean) ** 2));
    return [mean - deviation, mean + deviation];
  };
  const answers = oneAnswer ? pairs.slice(0, 1).map(({ judge }) => judge) : valuesOf("judge");
  const imagined = valuesOf("human").flatMap((human) => answers.map((judge) => ({ human, judge })));
  return imagined.map((pair) => ({ count: (oneAnswer ? 2 : 4) / imagined.length, terms: termsOf(pair, scale) }));
}
