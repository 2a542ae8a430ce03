import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { apartFromAgent } from "./process-scope.js";

// A process that is killed cannot clean up. So a shell waits on a pipe from it, and when the pipe closes ends what
// the last line named: process ids, groups as negative ids, and marks, which are sought in every process's variables.
const SCRIPT = `
while read -r line; do last=$line; done
marks=
for word in $last; do
  case $word in
    m*) marks="$marks -e $word" ;;
    *) kill -s KILL -- "$word" ;;
  esac
done
[ -n "$marks" ] || exit 0
for round in 1 2 3 4 5; do
  if [ -d /proc/self ]
  then found=$(grep -l -s -F $marks /proc/[0-9]*/environ | cut -d/ -f3)
  else found=$(ps -xEww -o pid=,command= | grep -F $marks | grep TRIALGATE_FAMIL[Y]= | awk '{ print $1 }')
  fi
  [ -n "$found" ] || exit 0
  kill -s KILL $found
done`;

const charges = new Set<string | number>();
let pipe: Socket | undefined;

/** Has this ended if the present process dies first. Windows does that by itself for all that is not detached. */
export function guard(charge: string | number): void {
  if (process.platform === "win32" || charges.has(charge)) return;
  charges.add(charge);
  tell();
}

export function release(charge: string | number): void {
  if (charges.delete(charge)) tell();
}

function tell(): void {
  pipe ??= apartFromAgent(startWarden);
  pipe?.write(`${[...charges].join(" ")}\n`);
}

function startWarden(): Socket | undefined {
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  const warden = spawn("/bin/sh", ["-c", SCRIPT], {
    cwd: "/",
    env,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const forget = (): void => {
    pipe = undefined;
  };
  warden.on("error", forget).on("exit", forget).unref();
  return (warden.stdin as Socket | undefined)?.on("error", () => {}).unref();
}
