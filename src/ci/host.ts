import type { Verdict } from "../core/result.js";
import type { Annotation } from "../reports/annotations.js";

export type Job = "gate" | "baseline" | "nightly";
export type Variables = Record<string, string | undefined>;

/** The pull request that a job was started for. */
export interface Change {
  /** Its last commit. */
  head: string;
  /** The commit that the CI system means the job to test: `head`, or a merge of it. */
  built: string | undefined;
  /** A commit or ref of the branch that it goes into. */
  base: string;
  /** The CI system withheld the repository's secrets, as it does from forks. */
  lacksSecrets: boolean;
}

export interface Approval {
  granted: boolean;
  /** Who granted it, or why an attempt to grant it does not count. */
  remark?: string;
  /** What someone with the right to approve would have to do. */
  how: string;
}

/** What a job has to tell. Files in `annotations` are relative to the repository's root. */
export interface Publication {
  verdict: Verdict | "bad-setup";
  annotations: Annotation[];
  alerts: number;
  costUsd: number | null;
  /** Holds the job's reports, `report.md` among them. */
  folder: string;
  /** The report within this many bytes. */
  markdown(maxLength: number): string;
}

/** All that differs between CI systems. */
export interface Host {
  change?: Change;
  /** The branch that the job runs on, outside pull requests. */
  branch?: string;
  /** Variables that the user's code must not see. */
  withheld: string[];
  /** Why no verdict from this job could be trusted. */
  refusal?: { message: string; remedy: string };
  approval(commit: string): Promise<Approval>;
  /** `print` writes a line to the log as it is. */
  publish(publication: Publication, print: (line: string) => void): Promise<void>;
}

/** An approval names its commit in full, so it lapses with the next push. `where` is a place that needs write access. */
export function approvalByVariable(variables: Variables, commit: string, where: string): Approval {
  const granted = (variables.TRIALGATE_APPROVE ?? "").split(/[\s,]+/).includes(commit);
  return {
    granted,
    remark: granted ? "Approved by the variable TRIALGATE_APPROVE." : undefined,
    how: `To approve, set TRIALGATE_APPROVE to ${commit} ${where}, and run the job again.`,
  };
}
