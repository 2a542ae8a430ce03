import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SetupError, type Task } from "trialgate";
import { type Answer, type Question, taskOf } from "./convert.js";

const CATEGORIES = ["multiple", "parallel"];
const remedy =
  "Set BFCL_DATA to the folder that holds BFCL_v4_multiple.json, BFCL_v4_parallel.json and possible_answer/.";

/** The tasks of each category, tagged with its name. */
export function readTasks(folder: string | undefined): Task[] {
  if (!folder) throw new SetupError({ message: "BFCL_DATA is not set.", remedy });
  return CATEGORIES.flatMap((category) => {
    const name = `BFCL_v4_${category}.json`;
    const questions = readLines<Question>(join(folder, name));
    const file = join(folder, "possible_answer", name);
    const answers = new Map(readLines<Answer>(file).map((answer) => [answer.id, answer]));
    return questions.map((question) => {
      const answer = answers.get(question.id);
      if (!answer) throw new SetupError({ file, message: `There is no answer to ${question.id}.`, remedy });
      return { ...taskOf(question, answer), tags: [category] };
    });
  });
}

/** Despite their names, the files are JSON lines. */
function readLines<Row>(file: string): Row[] {
  if (!existsSync(file)) throw new SetupError({ file, message: "There is no such file.", remedy });
  const lines = new TextDecoder().decode(readFileSync(file)).split("\n");
  if (!lines.some((line) => line.trim())) throw new SetupError({ file, message: "The file is empty.", remedy });
  return lines.flatMap((line, at) => {
    try {
      return line.trim() ? [JSON.parse(line)] : [];
    } catch (error) {
      throw new SetupError({ file, line: at + 1, message: `It is not JSON in UTF-8: ${error}`, remedy });
    }
  });
}
