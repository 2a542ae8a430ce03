import { inBlindOrder } from "./draw.js";
import type { Study } from "./study.js";
import type { Subject } from "./subjects.js";

const MOST_SKIPPED_SHARE = 0.2;
const ENOUGH_OF_A_VERDICT = 10;

/** Why the labels given so far are no fair sample, as a sentence; undefined if they are one. */
export function flawOf({ draw, subjects }: Study, isLabelled: (subject: Subject) => boolean): string | undefined {
  const hasLabel = (ids: string[]): boolean[] => ids.flatMap((id) => subjects.get(id) ?? []).map(isLabelled);

  // To stop early is harmless, as the order is random. To leave gaps is to choose.
  const inOrder = hasLabel(inBlindOrder(draw));
  const reached = inOrder.lastIndexOf(true) + 1;
  const skipped = reached - inOrder.filter(Boolean).length;
  if (skipped > MOST_SKIPPED_SHARE * reached) {
    return `${skipped} of the first ${reached} picked transcripts have no label, so the rest may be the easy ones. Label them too.`;
  }
  for (const { verdict, population, transcripts } of draw.strata.filter(({ verdict }) => verdict !== "unknown")) {
    const labelled = hasLabel(transcripts).filter(Boolean).length;
    if (labelled < Math.min(ENOUGH_OF_A_VERDICT, population / ENOUGH_OF_A_VERDICT)) {
      return `Only ${labelled} of the ${population} transcripts with the verdict "${verdict}" are labelled.`;
    }
  }
  return undefined;
}
