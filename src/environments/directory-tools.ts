import { suggest, ToolError } from "../core/errors.js";
import type { Directory, ShellOptions } from "./directory.js";
import type { ToolDefinition } from "./environment.js";
import { badOption, checkedTexts } from "./options.js";

type DirectoryTool = ToolDefinition<{ [keyword: string]: unknown }, Directory>;
type FileToolName = "read_file" | "write_file" | "edit_file" | "list_files" | "delete_file";

function tool(description: string, fields: string[], run: DirectoryTool["run"], required = fields): DirectoryTool {
  const properties = Object.fromEntries(fields.map((field) => [field, { type: "string" }]));
  return { description, input: { type: "object", properties, required, additionalProperties: false }, run };
}

/** The file tools of a `directoryEnvironment`: those named, or all. */
export function fileTools<Name extends FileToolName = FileToolName>(
  ...names: Name[]
): Record<NoInfer<Name>, DirectoryTool> {
  const all: Record<FileToolName, DirectoryTool> = {
    read_file: tool("Read a text file.", ["path"], ({ path }, dir) => dir.read(path)),
    write_file: tool("Create or overwrite a text file.", ["path", "content"], ({ path, content }, dir) => {
      dir.write(path, content);
      return `Wrote ${path}.`;
    }),
    edit_file: tool("Replace a text that occurs exactly once in a file.", ["path", "old", "new"], edit),
    list_files: tool("List a folder, by default the top one.", ["path"], ({ path }, dir) => dir.list(path), []),
    delete_file: tool("Delete a file, or a folder with all that it holds.", ["path"], ({ path }, dir) => {
      dir.remove(path);
      return `Deleted ${path}.`;
    }),
  };
  refuseUnknown("fileTools()", names, Object.keys(all));
  return names.length === 0 ? all : (Object.fromEntries(names.map((name) => [name, all[name]])) as typeof all);
}

function edit(args: { path: string; old: string; new: string }, dir: Directory): string {
  const text = dir.read(args.path);
  const at = text.indexOf(args.old);
  if (at === -1) throw new ToolError(`${args.path} does not hold that text.`);
  if (at !== text.lastIndexOf(args.old)) throw new ToolError(`${args.path} holds that text more than once.`);
  dir.write(args.path, text.slice(0, at) + args.new + text.slice(at + args.old.length));
  return `Edited ${args.path}.`;
}

/** A tool that runs shell commands in a `directoryEnvironment`, with all of your own rights. */
export function shellTool(options: ShellOptions = {}): DirectoryTool {
  refuseUnknown("shellTool()", Object.keys(options), ["seconds", "maxOutput", "env"]);
  checkedTexts("shellTool(), env", options.env);
  for (const name of ["seconds", "maxOutput"] as const) {
    const { [name]: limit = 1 } = options;
    if (typeof limit === "number" && limit > 0 && limit <= 1e6) continue;
    throw badOption(`shellTool(), ${name}`, `${limit} is not valid here.`, "Give a number above 0, up to a million.");
  }
  const description = "Run a shell command in the working directory. Each command starts in a new shell.";
  return tool(description, ["command"], ({ command }, dir) => dir.exec(command, options));
}

function refuseUnknown(place: string, given: string[], known: string[]): void {
  const stray = given.find((name) => !known.includes(name));
  if (stray !== undefined) throw badOption(place, `"${stray}" is not known.`, suggest(String(stray), known));
}
