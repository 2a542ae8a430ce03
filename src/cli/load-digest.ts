import type { LoadDigest } from "../curation/edit/digest.js";
import { runErrand, withSuite } from "./errand.js";

export function digestLoader(file: string): LoadDigest {
  return ({ evalFile = file, ...options } = {}) =>
    withSuite(evalFile, (pool) => runErrand(pool, "digestSuite", options));
}
