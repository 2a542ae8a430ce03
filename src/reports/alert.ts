import type { Alert } from "../core/history.js";
import { count, plural } from "./numbers.js";
import { oneLine } from "./text.js";

/** Teams takes about 28 kB. */
const MAX_BYTES = 24_000;
const MAX_ALERTS = 20;
const MAX_NAME_LENGTH = 80;
const MAX_MESSAGE_LENGTH = 400;

/**
 * The body of a webhook: `text` for a chat, and `alerts` for a program. Teams workflows show only cards, which
 * `asCard` adds. It holds as many alerts as fit, and counts the rest in `omitted`.
 */
export function alertPayload(alerts: Alert[], { asCard }: { asCard: boolean }): object {
  const shown = alerts.slice(0, MAX_ALERTS).map(shortened);
  for (; ; shown.pop()) {
    const omitted = alerts.length - shown.length;
    const lines = [
      `Trialgate: ${plural(alerts.length, "alert")}`,
      ...shown.map(({ suite, variant, message }) => `• ${suite}${variant ? ` (${variant})` : ""}: ${message}`),
      ...(omitted > 0 ? [`And ${count(omitted)} more; the report lists all.`] : []),
    ];
    const payload = {
      // Teams needs an empty line for a break.
      text: lines.map(chatText).join("\n\n"),
      mrkdwn: false,
      alerts: shown,
      omitted,
      ...(asCard && card(lines)),
    };
    if (Buffer.byteLength(JSON.stringify(payload)) <= MAX_BYTES) return payload;
  }
}

function shortened({ suite, run, variant, rule, message }: Alert): Alert {
  return {
    suite: oneLine(suite, MAX_NAME_LENGTH),
    run: run && oneLine(run, MAX_NAME_LENGTH),
    variant: variant && oneLine(variant, MAX_NAME_LENGTH),
    rule,
    message: oneLine(message, MAX_MESSAGE_LENGTH),
  };
}

/** Slack's mentions and links need angle brackets. Chats also link what merely looks like an address or a name. */
function chatText(text: string): string {
  return unlinked(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** A word joiner, which does not show, splits mentions, Markdown links, URLs and bare domains. */
function unlinked(text: string): string {
  return text.replace(/[@#\]]|:(?=\S)|\.(?=\p{L})/gu, "$&\u2060");
}

/** An Adaptive Card. Its text runs, unlike its text blocks, are not read as Markdown. */
function card(lines: string[]): object {
  const body = lines.map((line) => ({ type: "RichTextBlock", inlines: [{ type: "TextRun", text: unlinked(line) }] }));
  const content = { type: "AdaptiveCard", version: "1.2", body };
  return { type: "message", attachments: [{ contentType: "application/vnd.microsoft.card.adaptive", content }] };
}
