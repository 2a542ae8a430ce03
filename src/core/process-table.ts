import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Its variables at its start, as one text. Empty for another user's process. */
  variables: string;
}

const hasProc = existsSync("/proc/self/stat");

/** The id that was given out last, or 0 where that is not known. Ids count upwards until they wrap around. */
export function latestPid(): number {
  return Number(read("/proc/loadavg").split(" ").at(-1)) || 0;
}

/** The processes that are running. `notBefore` is the latest id of moments ago; older ones may then be left out. */
export async function processTable(notBefore = 0): Promise<ProcessRow[]> {
  if (!hasProc) return askPs();
  const lowest = latestPid() >= notBefore ? notBefore : 0;
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid >= lowest)
    .flatMap((pid) => {
      const stat = read(`/proc/${pid}/stat`);
      const [state = "", parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      if (state === "" || state === "Z") return [];
      return { pid, parent: Number(parent), group: Number(group), variables: read(`/proc/${pid}/environ`) };
    });
}

function read(path: string): string {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
}

/** For macOS, whose `ps -E` adds the variables to the command. */
function askPs(): Promise<ProcessRow[]> {
  return new Promise((resolve) => {
    execFile("ps", ["-xEww", "-o", "pid=,ppid=,pgid=,state=,command="], { maxBuffer: 1 << 28 }, (_error, table) => {
      const rows = [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ](.*)$/gm)];
      resolve(
        rows.map(([, pid, parent, group, variables = ""]) => {
          return { pid: Number(pid), parent: Number(parent), group: Number(group), variables };
        }),
      );
    });
  });
}
