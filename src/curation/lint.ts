import type { CheckFinding, Coverage } from "../core/check.js";
import type { PreparedSuite } from "../suites/prepared.js";
import { coverageOf } from "./lint/coverage.js";
import { coverageFindings } from "./lint/coverage-advice.js";
import { privateDataFindings } from "./lint/private-data.js";
import { twinFindings } from "./lint/twins.js";
import { upkeepFindings } from "./lint/upkeep.js";

/** What can be said of a suite by reading its tasks. No agent runs, and no model is asked. */
export async function lintSuite(suite: PreparedSuite): Promise<{ findings: CheckFinding[]; coverage: Coverage }> {
  const coverage = await coverageOf(suite);
  const findings = [
    ...(await twinFindings(suite)),
    ...privateDataFindings(suite),
    ...upkeepFindings(suite),
    ...coverageFindings(suite, coverage),
  ];
  return { findings, coverage };
}
