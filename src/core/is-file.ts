import { existsSync, statSync } from "node:fs";

/** False for any path that leads nowhere, where `statSync` alone would throw for some. */
export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}
