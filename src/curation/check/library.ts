import * as z from "zod";
import type { CheckOptions, CheckResult } from "../../core/check.js";
import { storeLocation } from "../../store/open.js";
import { ProblemList } from "../../suites/places.js";
import { prepareSuite } from "../../suites/prepare.js";
import { shapeProblems } from "../../suites/shape.js";
import type { Suite } from "../../suites/suite.js";
import { checkSuite } from "./check.js";
import { UNSUPERVISED } from "./rehearsal.js";

const optionsSchema = z.strictObject({ store: z.string().min(1).optional() });

export async function check(given: Suite, options: CheckOptions): Promise<CheckResult> {
  const list = new ProblemList();
  list.add({ file: undefined, label: "the options of check()" }, shapeProblems(optionsSchema, options));
  list.throwIfAny();
  const suite = await prepareSuite(given, undefined, { skipsReferences: true });
  try {
    return await checkSuite(suite, storeLocation(options.store), (work) => work(UNSUPERVISED));
  } finally {
    await suite.fixture.dispose?.();
  }
}
