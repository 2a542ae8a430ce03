import { environment, run, suite, ToolError, trialsOf } from "trialgate";

/** A call, made or expected. */
export const call = (name, args, more) => ({ name, ...(args && { args }), ...more });

const echo = {
  run: (args) => {
    if (args.refuse) throw new ToolError("Not allowed.");
    return args;
  },
};
const names = ["a", "b", "c", "d", "f", "search", "lookup", "delete", "verify", "refund", "constructor"];
const echoes = environment({ tools: Object.fromEntries(names.map((name) => [name, echo])) });

/**
 * The trial of each case. A case is a task, with the calls that the agent makes (`made`, where an inner list is one
 * step) and its `reply`. By default, tools answer with their arguments, and refuse a call that has `refuse: true`.
 */
export async function play(cases, options = {}) {
  const agent = async ({ tools, trial }) => {
    const { made = [], reply = "Done." } = cases[trial.task];
    for (const step of made) await Promise.allSettled([step].flat().map(({ name, args }) => tools[name](args)));
    return reply;
  };
  const tasks = cases.map(({ made, reply, ...task }, id) => ({ id: String(id), input: "Go.", ...task }));
  const played = suite("cases", { environment: echoes, agent, tasks, trials: 1, ...options });
  const trials = await trialsOf(await run(played, { store: ":memory:" }));
  return trials.sort((one, other) => one.task - other.task);
}

/** The first grade of one trial, with the trial's scores. */
export async function grade(made, expect, options) {
  const [{ grades, trajectory }] = await play([{ made, expect }], options);
  return { ...grades[0], ...trajectory };
}

export const statusOf = async (made, expect, options) => (await grade(made, expect, options)).status;

/** The message with which a task is refused before any trial. */
export const refusalOf = (task, options) =>
  play([task], options).then(
    () => "It was accepted.",
    (error) => `${error.name}: ${error.message}`,
  );
