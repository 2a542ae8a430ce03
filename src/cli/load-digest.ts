import type { LoadDigest } from "../curation/edit/digest.js";
import { runErrand, withSuite } from "./errand.js";

export function digestLoader(file: string): LoadDigest {
  return (candidate) => withSuite(file, (pool) => runErrand(pool, "digestSuite", { candidate }));
}
