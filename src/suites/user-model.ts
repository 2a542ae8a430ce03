import { placedAt, SetupError } from "../core/errors.js";
import { simulatedUserOf } from "../core/task.js";
import type { Model } from "../models/model.js";
import type { PreparedTask } from "./prepared.js";
import type { SuiteOptions } from "./suite.js";

/** The model that plays the user, if any task needs one. */
export async function userModelOf(
  { userModel }: SuiteOptions,
  tasks: ReadonlyMap<string, PreparedTask>,
  file: string | undefined,
): Promise<Model | undefined> {
  const needy = [...tasks.values()].find(({ task }) => simulatedUserOf(task));
  if (!needy) return undefined;
  if (userModel === undefined) {
    const message = `The task "${needy.task.id}" has a simulated user, but no model plays it.`;
    throw new SetupError({ file, message, remedy: 'Add userModel: "openai/NAME" to the suite.' });
  }
  const { chooseModel } = await import("../models/model.js");
  try {
    return chooseModel(userModel);
  } catch (error) {
    throw placedAt(error, { file, place: "userModel" });
  }
}
