// Installs and builds, so that `npm test` and `npm run demo` work in a fresh clone.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
// Standard output stays free for the caller, such as `npm pack --json`.
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  run("npm ci --include=dev --ignore-scripts --no-audit --no-fund --no-dry-run --no-global");
}
run("npm run --silent build");
