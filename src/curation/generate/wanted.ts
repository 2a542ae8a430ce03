import type { Coverage, Gap } from "../../core/check.js";
import { MAKE_UP } from "../lint/coverage.js";

const MOST_BY_DEFAULT = 20;

/** One gap for each task to draft. The kinds of gap take turns, as do the gaps of a kind, so that few drafts reach far. */
export function wantedFor({ gaps, makeUp }: Coverage, count: number | undefined): Gap[] {
  const most = count ?? MOST_BY_DEFAULT;
  const kinds = [...new Set(gaps.map(({ of }) => of))].map((kind) =>
    inTurns(gaps.filter(({ of }) => of === kind).map((gap) => Array<Gap>(Math.min(gap.missing, most)).fill(gap))),
  );
  const wanted = inTurns(kinds).slice(0, most);

  // Drafts beyond the gaps bring the make-up nearer to the rule of thumb.
  while (wanted.length < (count ?? 0)) {
    const fullness = ([name, { share }]: [string, { share: number }]): number =>
      ((makeUp[name] ?? 0) + wanted.filter((gap) => gap.of === "make-up" && gap.name === name).length + 1) / share;
    const [name] = Object.entries(MAKE_UP).reduce((least, sort) => (fullness(sort) < fullness(least) ? sort : least));
    wanted.push({ of: "make-up", name, missing: 1 });
  }
  return wanted;
}

function inTurns(lists: Gap[][]): Gap[] {
  return lists
    .flatMap((list) => list.map((gap, turn) => ({ gap, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ gap }) => gap);
}
