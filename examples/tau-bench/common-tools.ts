import { ToolError } from "trialgate";
import { z } from "zod";
import { calculate } from "./calculate.js";

export function find<Row>(table: Record<string, Row>, id: string, what: string): Row {
  const row = Object.hasOwn(table, id) ? table[id] : undefined;
  if (row === undefined) throw new ToolError(`There is no ${what} ${id}.`);
  return row;
}

/** The tools that both domains have. */
export const commonTools = {
  calculate: {
    description: "Do arithmetic with + - * / and parentheses.",
    input: z.object({ expression: z.string().max(1000) }),
    run: ({ expression }: { expression: string }) => calculate(expression),
  },
  transfer_to_human_agents: {
    description: "Hand the customer over to a person, when these tools cannot settle the request.",
    input: z.object({ summary: z.string() }),
    run: () => "The customer has been handed over.",
  },
};
