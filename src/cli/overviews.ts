import type { CostAudit } from "../core/cost-audit.js";
import { groupBy } from "../core/groups.js";
import type { VariantTable } from "../core/variants.js";
import { auditCost } from "../gate/cost-audit.js";
import { compareVariants } from "../gate/variants.js";
import { costAuditMarkdown, costAuditTerminal } from "../reports/cost-audit.js";
import type { TerminalOptions } from "../reports/layout.js";
import type { Report } from "../reports/report.js";
import { variantsMarkdown, variantsTerminal } from "../reports/variants.js";

/** What follows the reports of single runs: a table for each suite with variants, and the nightly cost audits. */
export interface Overviews {
  variants: VariantTable[];
  costAudits: CostAudit[];
}

export function overviewsOf(reports: Report[]): Overviews {
  const withVariant = reports.filter(({ run }) => run.variant !== undefined);
  const bySuite = [...groupBy(withVariant, ({ run }) => run.suite).values()];
  const nightly = reports.filter(({ run }) => run.tier === "nightly" && !run.challenger);
  return {
    variants: bySuite.filter((runs) => runs.length > 1).map((runs) => compareVariants(runs)),
    costAudits: nightly.map(({ run, trials }) => auditCost(run, trials)),
  };
}

export function overviewsTerminal(reports: Report[], style: TerminalOptions): string {
  const { variants, costAudits } = overviewsOf(reports);
  return afterEmptyLines([
    ...costAudits.map((audit) => costAuditTerminal(audit, style)),
    ...variants.map((table) => variantsTerminal(table, style)),
  ]);
}

export function overviewsMarkdown(reports: Report[]): string {
  const { variants, costAudits } = overviewsOf(reports);
  return afterEmptyLines([...variants.map(variantsMarkdown), ...costAudits.map(costAuditMarkdown)]);
}

function afterEmptyLines(sections: string[]): string {
  return sections.map((section) => `\n${section.trimEnd()}\n`).join("");
}
