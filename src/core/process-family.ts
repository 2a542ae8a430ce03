import { type ChildProcess, execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { apartFromAgent } from "./process-scope.js";
import { latestPid, type ProcessRow, processTable } from "./process-table.js";
import { guard, release } from "./warden.js";

export const FAMILY_VARIABLE = "TRIALGATE_FAMILY";

/** Too short for a machine to go through all its process ids. */
const YOUNG_MS = 2000;
/** A process that is stuck in the kernel, or is another user's, is not waited for any longer. */
const MAX_ROUNDS = 60;

/**
 * Some processes and all that they start. A member is known by its parent, by its process group, or by a mark in its
 * variables, which a daemon keeps when it gives up the other two.
 */
export class ProcessFamily {
  private readonly mark = `m${randomBytes(12).toString("hex")}`;
  private readonly bornAt = performance.now();
  readonly children = new Set<ChildProcess>();
  private readonly groups = new Set<number>();
  private readonly pidAtBirth = latestPid();

  /** The value of FAMILY_VARIABLE for a new member. Marks add up, since an agent may itself run Trialgate. */
  markAfter(inherited = process.env[FAMILY_VARIABLE]): string {
    guard(this.mark);
    return inherited ? `${inherited},${this.mark}` : this.mark;
  }

  adopt(child: ChildProcess, leadsGroup: boolean): void {
    const { pid } = child;
    if (pid === undefined) return;
    this.children.add(child);
    if (leadsGroup) this.groups.add(pid);
    guard(leadsGroup ? -pid : pid);
    child.once("exit", () => this.forget(child));
  }

  /** For a child that has exited: an id that has fallen free may go to a stranger. */
  forget(child: ChildProcess): void {
    const pid = child.pid as number;
    this.children.delete(child);
    release(pid);
    if (this.groups.has(pid) && !signal(-pid, 0) && this.groups.delete(pid)) release(-pid);
  }

  /** Kills every member, and resolves once they are gone. */
  async end(): Promise<void> {
    await apartFromAgent(() => (process.platform === "win32" ? this.endTrees() : this.endMembers()));
    for (const group of this.groups) release(-group);
    this.groups.clear();
    release(this.mark);
  }

  private async endMembers(): Promise<void> {
    let members = new Set<number>();
    for (let round = 0; round < MAX_ROUNDS; round++) {
      // Looked for before any is killed, while children still have their parents.
      const table = await processTable(performance.now() - this.bornAt < YOUNG_MS ? this.pidAtBirth : 0);
      members = this.membersIn(table, members);
      for (const group of this.groups) signal(-group, "SIGKILL");
      for (const child of this.children) child.kill("SIGKILL");
      for (const pid of members) signal(pid, "SIGKILL");
      if (members.size === 0 && this.children.size === 0) return;
      await sleep(round + 1);
    }
  }

  private membersIn(table: ProcessRow[], dying: Set<number>): Set<number> {
    const own = new Set([...dying, ...[...this.children].map(({ pid }) => pid)]);
    const known = table.filter(
      ({ pid, group, variables }) => own.has(pid) || this.groups.has(group) || variables.includes(this.mark),
    );
    const members = new Set(known.map(({ pid }) => pid));
    for (const member of members) {
      for (const { pid, parent } of table) if (parent === member) members.add(pid);
    }
    return members;
  }

  private endTrees(): Promise<unknown> {
    const pids = [...this.children].flatMap(({ pid }) => ["/pid", String(pid)]);
    return new Promise((done) => (pids.length > 0 ? execFile("taskkill", [...pids, "/t", "/f"], done) : done(null)));
  }
}

/** Whether there was anything to send it to. */
function signal(target: number, name: "SIGKILL" | 0): boolean {
  try {
    return process.kill(target, name);
  } catch {
    return false;
  }
}
