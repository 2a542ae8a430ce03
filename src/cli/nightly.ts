import type { Report } from "../reports/report.js";
import type { Store } from "../store/store.js";
import { suiteHistory } from "./commands/history.js";
import type { EvalOptions } from "./options.js";
import { inform } from "./print.js";
import { checkWebhook, sendAlerts } from "./webhook.js";

/** Checks the webhook now, and gives the step that sends whatever the night's runs and their history turn up. */
export function nightlyAlerts(options: EvalOptions): (reports: Report[], store: Store) => Promise<void> {
  const url = options.webhook ?? (process.env.TRIALGATE_WEBHOOK || undefined);
  if (url !== undefined) checkWebhook(url);

  return async (reports, store) => {
    const alerts: Parameters<typeof sendAlerts>[1] = reports.flatMap(({ run, result }) =>
      [...(result.alerts ?? []), ...result.findings, ...result.notes.filter(({ rule }) => rule === "not-pooled")].map(
        ({ rule, message }) => ({
          suite: run.suite,
          run: run.id,
          variant: run.variant,
          rule,
          message,
        }),
      ),
    );
    for (const suite of new Set(reports.map(({ run }) => run.suite))) {
      for (const { rule, message } of (await suiteHistory(store, suite)).alerts) {
        inform(`Alert: ${suite}: ${message}`);
        alerts.push({ suite, rule, message });
      }
    }
    if (alerts.length === 0) return;
    if (url === undefined) inform("No alert was sent, because neither --webhook nor TRIALGATE_WEBHOOK is set.");
    else await sendAlerts(url, alerts);
  };
}
