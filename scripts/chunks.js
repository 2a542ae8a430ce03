// Node takes about as long to load a tiny file as 20 kB of code, and the bundler alone makes over a hundred for one run.
import { resolve } from "node:path";

/** Each of these is loaded whole. Modules that the same ones need can share a file without anyone loading more. */
const STARTS = {
  launch: "src/cli/main.ts",
  command: "src/cli/program.ts",
  run: "src/cli/commands/run.ts",
  index: "src/index.ts",
  library: "src/runner/library.ts",
  worker: "src/runner/worker.ts",
};

let startsByModule;

/** Names the chunk of one of our own modules for the starts that need it. The bundler places all others. */
export function chunkOf(id, context) {
  startsByModule ??= traceStarts(context);
  return startsByModule.get(id)?.join("-") ?? null;
}

function traceStarts(context) {
  const found = new Map();
  for (const [name, file] of Object.entries(STARTS)) {
    const reached = new Set(context.getModuleInfo(resolve(file))?.importedIds);
    for (const id of reached) {
      if (!id.startsWith(resolve("src"))) continue;
      found.set(id, [...(found.get(id) ?? []), name]);
      for (const imported of context.getModuleInfo(id).importedIds) reached.add(imported);
    }
  }
  return found;
}
