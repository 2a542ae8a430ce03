import { dirname, isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";

type Callee = (...args: never[]) => unknown;

let evalFolder: string | undefined;

/** The CLI runs an eval file as one bundle from elsewhere, so its stack frames do not say where it lies. */
export function setEvalFolder(folder: string): void {
  evalFolder = folder;
}

/** Where relative paths start for a call of `callee`: at the eval file, or in the library at the file that calls it. */
export function callerFolder(callee: Callee): string {
  if (evalFolder !== undefined) return evalFolder;
  const file = callerFile(callee);
  return file === undefined ? process.cwd() : dirname(file);
}

export function callerFile(callee: Callee): string | undefined {
  const { prepareStackTrace } = Error;
  const trace: { stack?: string } = {};
  Error.prepareStackTrace = (_error, frames) => frames[0]?.getFileName() ?? "";
  Error.captureStackTrace(trace, callee);
  const file = trace.stack ?? "";
  Error.prepareStackTrace = prepareStackTrace;

  if (file.startsWith("file:")) return fileURLToPath(file);
  return isAbsolute(file) ? file : undefined;
}
