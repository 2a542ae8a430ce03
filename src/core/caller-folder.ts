import { dirname, isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";

let evalFolder: string | undefined;

/** The CLI runs an eval file as one bundle from elsewhere, so its stack frames do not say where it lies. */
export function setEvalFolder(folder: string): void {
  evalFolder = folder;
}

/** Where relative paths start for a call of `callee`: at the eval file, or in the library at the file that calls it. */
export function callerFolder(callee: (...args: never[]) => unknown): string {
  if (evalFolder !== undefined) return evalFolder;
  const { prepareStackTrace } = Error;
  const trace: { stack?: string } = {};
  Error.prepareStackTrace = (_error, frames) => frames[0]?.getFileName() ?? "";
  Error.captureStackTrace(trace, callee);
  const file = trace.stack ?? "";
  Error.prepareStackTrace = prepareStackTrace;

  if (file.startsWith("file:")) return dirname(fileURLToPath(file));
  return isAbsolute(file) ? dirname(file) : process.cwd();
}
