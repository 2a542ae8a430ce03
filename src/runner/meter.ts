import type { ModelCall } from "../core/agent.js";
import { addUsage, type Price, totalTokens, type Usage } from "../core/usage.js";
import { costOf } from "../models/cost.js";
import { readUsage } from "../models/usage.js";
import type { Spend } from "./watcher.js";

/** Adds up one trial's model calls. A total is known only if every call's part of it is. */
export class Meter {
  calls = 0;
  /** The known parts, which are enough to show that a limit was passed. */
  knownCostUsd = 0;
  private knownUsage: Usage = { inputTokens: 0, outputTokens: 0 };
  private callsWithUsage = 0;
  private callsWithCost = 0;
  private model: string | undefined;

  constructor(private readonly prices: Record<string, Price> | undefined) {}

  async add(call: ModelCall): Promise<void> {
    this.calls += 1;
    if (typeof call.model === "string") this.model = call.model;

    const usage = readUsage(call.usage);
    if (usage) {
      this.knownUsage = addUsage(this.knownUsage, usage);
      this.callsWithUsage += 1;
    }
    const costUsd = isAmount(call.costUsd) ? call.costUsd : usage && (await costOf(usage, this.model, this.prices));
    if (isAmount(costUsd)) {
      this.knownCostUsd += costUsd;
      this.callsWithCost += 1;
    }
  }

  /** A meter that goes on from where this one stands now. */
  copy(): Meter {
    return Object.assign(new Meter(this.prices), this);
  }

  get knownTokens(): number {
    return totalTokens(this.knownUsage);
  }

  get spend(): Spend {
    const coversAll = (count: number): boolean => count > 0 && count === this.calls;
    return {
      usage: coversAll(this.callsWithUsage) ? this.knownUsage : null,
      costUsd: coversAll(this.callsWithCost) ? this.knownCostUsd : null,
      model: this.model,
    };
  }
}

function isAmount(value: unknown): value is number {
  return typeof value === "number" && value >= 0 && Number.isFinite(value);
}
