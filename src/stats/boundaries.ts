import { normalTail, upperQuantile } from "./normal.js";
import { smallestWhere } from "./search.js";
import { sumOf } from "./sums.js";

/** How often a test may block when nothing changed, and pass when the drop is real. */
export interface ErrorRates {
  falseBlock: number;
  miss: number;
}

/** One look of a sequential test. */
export interface Boundary {
  /** How many standard errors lie between "no change" and the drop, by this look. */
  strength: number;
  /** Block if the fall is this many standard errors above zero. */
  block: number;
  /** Otherwise pass if it is this many below the drop. */
  pass: number;
  /** The chance that the test ends here. */
  endsIfUnchanged: number;
  endsIfRegressed: number;
}

/** After a share s of the information, s to these powers is the share spent of each error rate. */
export type Spending = readonly [falseBlock: number, miss: number];

const EARLIEST_LOOK = 0.15;
const BETWEEN_LOOKS = 0.06;
const GRID = 16;

/** The strength that a test with a single look needs. */
export function fixedStrength({ falseBlock, miss }: ErrorRates): number {
  return upperQuantile(falseBlock) + upperQuantile(miss);
}

export function singleLook({ falseBlock, miss }: ErrorRates): Boundary[] {
  const [block, pass] = [upperQuantile(falseBlock), upperQuantile(miss)];
  return [{ strength: block + pass, block, pass, endsIfUnchanged: 1, endsIfRegressed: 1 }];
}

/**
 * The shortest group-sequential test with these error rates whose first look comes at `firstStrength` or later.
 * It spends both rates by power functions, and integrates numerically over the runs that are still undecided.
 */
export function sequentialLooks(rates: ErrorRates, firstStrength: number, spending: Spending): Boundary[] {
  const least = fixedStrength(rates);
  const start = Math.max(EARLIEST_LOOK, (firstStrength / least) ** 2 / 1.2);
  const count = Math.max(2, Math.round((1 - start) / BETWEEN_LOOKS) + 1);
  const attempt = (last: number): { looks: Boundary[]; missed: number } => {
    const first = Math.max(EARLIEST_LOOK, (firstStrength / last) ** 2);
    const shares = Array.from({ length: count }, (_, look) => first + ((1 - first) * look) / (count - 1));
    return spend(rates, last, shares, spending);
  };
  return attempt(smallestWhere((last) => attempt(last).missed <= rates.miss, least, 1.4 * least, 0.005)).looks;
}

/** Runs that are undecided with this score (z times strength), and their chance if nothing changed. */
interface Undecided {
  score: number;
  chance: number;
}

function spend(
  rates: ErrorRates,
  last: number,
  shares: number[],
  spending: Spending,
): { looks: Boundary[]; missed: number } {
  const looks: Boundary[] = [];
  let undecided: Undecided[] = [{ score: 0, chance: 1 }];
  let [blocked, missed, earlier] = [0, 0, 0];
  for (const share of shares) {
    const information = share * last ** 2;
    const [strength, gain, before] = [Math.sqrt(information), information - earlier, undecided];
    const regressed = before.map(({ score, chance }) => ({
      score: score + gain,
      chance: chance * Math.exp(score - earlier / 2),
    }));
    const above = (runs: Undecided[], z: number): number =>
      sumOf(runs, ({ score, chance }) => chance * normalTail((z * strength - score) / Math.sqrt(gain)));
    const below = (runs: Undecided[], z: number): number => sumOf(runs, ({ chance }) => chance) - above(runs, z);

    const mayBlock = rates.falseBlock * share ** spending[0] - blocked;
    const mayMiss = rates.miss * share ** spending[1] - missed;
    const upper = smallestWhere((z) => above(before, z) <= mayBlock, 0, 6, 0.002);
    const lower = share > 0.999 ? upper : smallestWhere((z) => below(regressed, z) > mayMiss, -4, upper, 0.002);
    blocked += above(before, upper);
    missed += below(regressed, lower);
    looks.push({
      strength,
      block: upper,
      pass: strength - lower,
      endsIfUnchanged: above(before, upper) + below(before, lower),
      endsIfRegressed: above(regressed, upper) + below(regressed, lower),
    });
    if (lower === upper) break;

    const width = ((upper - lower) * strength) / GRID;
    undecided = Array.from({ length: GRID }, (_, cell) => {
      const score = lower * strength + (cell + 0.5) * width;
      const density = sumOf(before, (from) => from.chance * Math.exp(-((score - from.score) ** 2) / (2 * gain)));
      return { score, chance: (density * width) / Math.sqrt(2 * Math.PI * gain) };
    });
    earlier = information;
  }
  return { looks, missed };
}
