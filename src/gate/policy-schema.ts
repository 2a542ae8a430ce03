import * as z from "zod";
import type { Policy } from "../core/policy.js";

const share = z.number().min(0).max(1);
const increase = z.number().min(0);

/** The suite's `gate` option. The names of figures are left to `checkPolicy`, which knows the suite. */
export const policySchema = z.strictObject({
  drop: z.number().gt(0).lt(1).optional(),
  falseBlock: z.number().min(0.001).max(0.2).optional(),
  power: z.number().min(0.5).max(0.999).optional(),
  maxCostIncrease: increase.optional(),
  maxTokenIncrease: increase.optional(),
  maxLatencyIncrease: increase.optional(),
  floors: z.record(z.string(), share).optional(),
  maxDrops: z.record(z.string(), share).optional(),
  maxSpendUsd: z.number().positive().optional(),
}) satisfies z.ZodType<Policy>;
