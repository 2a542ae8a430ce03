import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "trialgate";

/** Reads a domain's policy.md, and the JSON files of these names, from the folder in TAU_DATA. */
export function readDomain<Name extends string>(
  domain: string,
  names: Name[],
): { data: Record<Name, unknown>; policy: string } {
  const folder = process.env.TAU_DATA;
  const files = [...names.map((name) => `${name}.json`), "policy.md"];
  const remedy = `Set TAU_DATA to the folder that holds ${domain} files: ${files.join(", ")}.`;
  if (!folder) throw new SetupError({ message: "TAU_DATA is not set.", remedy });
  const missing = files.filter((file) => !existsSync(join(folder, file)));
  if (missing.length > 0) throw new SetupError({ message: `${folder} has no ${missing.join(", ")}.`, remedy });

  const text = (file: string): string => new TextDecoder().decode(readFileSync(join(folder, file)));
  const json = (file: string): unknown => {
    try {
      return JSON.parse(text(file));
    } catch (error) {
      throw new SetupError({ file: join(folder, file), message: `It is not JSON in UTF-8: ${error}`, remedy });
    }
  };
  const data = Object.fromEntries(names.map((name) => [name, json(`${name}.json`)]));
  return { data: data as Record<Name, unknown>, policy: text("policy.md") };
}
