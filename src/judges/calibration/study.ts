import type { Dimension } from "../../core/judge.js";
import { type Draw, type Label, type LabelSet, labelKey } from "../../core/labels.js";
import { MIN_LABELS } from "./bar.js";
import { DEFAULT_COUNT, DEFAULT_SEED, drawFrom, drawInForce, drawOfChosen, inBlindOrder, pickedIn } from "./draw.js";
import { type Caseload, type Subject, wordingOf } from "./subjects.js";

/** A judge's answers, and which of them are to be labelled. */
export interface Study extends Caseload {
  draw: Draw;
}

export interface Picking {
  count?: number;
  seed?: number;
  /** Picks from the runs as they are now, though an earlier draw would serve. */
  repick?: boolean;
  /** The user vouches that the labelled transcripts were chosen by chance, or by the judge's verdict alone. */
  asRandom?: boolean;
}

/** One thing to ask. `subject` holds the judge's answer, which is not to be shown. */
export interface Question {
  subject: Subject;
  dimension: Dimension;
  /** What the answer is filed under. */
  about: Pick<Label, "transcript" | "dimension" | "wording">;
}

/** Keeps to the draw that the labels were made for, unless asked otherwise or unless it is too small to serve. */
export function studyOf(caseload: Caseload, { draws, labels }: LabelSet, picking: Picking = {}): Study {
  const { judge, subjects } = caseload;
  const earlier = drawInForce(draws, caseload);
  const size = earlier ? pickedIn(earlier).length : 0;
  const study = (draw: Draw): Study => ({ ...caseload, draw });

  const scores = labelsByKey(labels);
  const wordings = judge.dimensions.map(wordingOf);
  const hasLabel = (transcript: string): boolean[] =>
    wordings.map((wording) => scores.has(labelKey({ transcript, wording })));
  const isCensus = size < subjects.size && [...subjects.keys()].every((id) => hasLabel(id).every(Boolean));
  if (picking.asRandom || isCensus) return study(drawOfChosen(caseload, (id) => hasLabel(id).some(Boolean)));

  const { count = Math.max(size, DEFAULT_COUNT), seed = earlier?.seed ?? DEFAULT_SEED } = picking;
  const isAsAsked = size === Math.min(count, subjects.size) || (picking.count === undefined && size >= MIN_LABELS);
  const serves = earlier && isAsAsked && !picking.repick && (picking.seed ?? earlier.seed) === earlier.seed;
  return study(serves ? earlier : drawFrom(caseload, count, seed));
}

/** Every question of a study, by transcript and in a blind order. */
export function questionsOf(study: Study): Question[] {
  return inBlindOrder(study.draw).flatMap((id) => {
    const subject = study.subjects.get(id);
    return subject ? questionsOn(subject, study) : [];
  });
}

/** Those without a label. With `again`, also those that a model labelled; or if there are none of these, all. */
export function openQuestionsOf(study: Study, { labels }: LabelSet, again = false): Question[] {
  const known = labelsByKey(labels);
  const all = questionsOf(study);
  const by = ({ about }: Question): string | undefined => known.get(labelKey(about))?.labelledBy;
  if (!again) return all.filter((question) => by(question) === undefined);
  return all.some((question) => by(question) === "model") ? all.filter((question) => by(question) !== "people") : all;
}

export function questionsOn(subject: Subject, { judge }: Caseload): Question[] {
  return judge.dimensions.map((dimension) => ({
    subject,
    dimension,
    about: { transcript: subject.id, dimension: dimension.name, wording: wordingOf(dimension) },
  }));
}

export function labelsByKey(labels: Label[]): Map<string, Label> {
  return new Map(labels.map((label) => [labelKey(label), label]));
}

/** A later label replaces an earlier one, but a model's never a person's. A study's draw replaces the one in force. */
export function withLabels(set: LabelSet, added: Label[], studies: Study[] = []): LabelSet {
  const labels = labelsByKey(set.labels);
  for (const label of added) {
    const isOutranked = label.labelledBy === "model" && labels.get(labelKey(label))?.labelledBy === "people";
    if (!isOutranked) labels.set(labelKey(label), label);
  }
  const renewed = studies.filter(({ draw }) => pickedIn(draw).length > 0);
  const replaced = renewed.map((study) => drawInForce(set.draws, study));
  const draws = [...set.draws.filter((draw) => !replaced.includes(draw)), ...renewed.map(({ draw }) => draw)];
  return { draws, labels: [...labels.values()] };
}
