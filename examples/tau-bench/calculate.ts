import { ToolError } from "trialgate";

/** Works out numbers joined by + - * / and parentheses, to two decimals. A model's text never reaches `eval`. */
export function calculate(expression: string): number {
  // Reversed, so that the next token is the last.
  const tokens = (expression.match(/[\d.]+|\S/g) ?? []).reverse();
  const take = (token: string): boolean => tokens.at(-1) === token && tokens.pop() === token;

  function sum(): number {
    let value = product();
    for (;;) {
      if (take("+")) value += product();
      else if (take("-")) value -= product();
      else return value;
    }
  }

  function product(): number {
    let value = operand();
    for (;;) {
      if (take("*")) value *= operand();
      else if (take("/")) value /= operand();
      else return value;
    }
  }

  function operand(): number {
    if (take("-")) return -operand();
    if (take("+")) return operand();
    if (!take("(")) return Number(tokens.pop());
    const value = sum();
    return take(")") ? value : Number.NaN;
  }

  const result = sum();
  if (tokens.length > 0 || !Number.isFinite(result)) throw new ToolError(`${expression} cannot be worked out.`);
  return Math.round(result * 100) / 100;
}
