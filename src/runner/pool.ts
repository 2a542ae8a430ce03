import { SetupError } from "../core/errors.js";
import type { Interruption } from "../core/trial.js";
import { decodeSummary, type EncodedTrial, encodeTrial } from "../store/encode.js";
import type { CompiledEval } from "../suites/compile.js";
import type { SuiteOutline } from "../suites/prepared.js";
import type { Executor } from "./executor.js";
import { recoverAttempt, ungradedTrial } from "./recover.js";
import { MAX_WAIT_MS, retryOf } from "./retry.js";
import type { TrialRequest } from "./trial.js";
import { WorkerDied, type WorkerOptions, WorkerProcess } from "./worker-process.js";

type OnLateCrash = (crash: Interruption) => void;

const WATCH_EVERY_MS = 100;
/** Time for a trial that is over its limit to notice that itself, and spare its worker. */
const GRACE_MS = 400;
const LOAD_TIMEOUT_MS = 600_000;
const CLOSE_TIMEOUT_MS = 1000;
/** Another worker is worth its start-up and memory only once each has this many trials in flight. */
const TRIALS_PER_WORKER = 16;

/** Runs trials in a few reused child processes, and makes sure that a trial which takes one down hurts no other. */
export class Pool implements Executor {
  /** Each worker, and the promise that it has loaded the suite. */
  private readonly workers = new Map<WorkerProcess, Promise<unknown>>();
  private readonly loaded = new Set<WorkerProcess>();
  private readonly isolated = new Set<WorkerProcess>();
  private readonly watchdog = setInterval(() => this.killStuckWorkers(), WATCH_EVERY_MS).unref();
  private soloTurn: Promise<unknown> = Promise.resolve();
  private isClosed = false;
  outline!: SuiteOutline;

  private constructor(
    private readonly compiled: CompiledEval,
    private readonly options: WorkerOptions & { maxWorkers: number },
  ) {}

  /** `first` is a worker that was started while the eval file was being compiled. */
  static async start(compiled: CompiledEval, options: Pool["options"], first: WorkerProcess): Promise<Pool> {
    const pool = new Pool(compiled, options);
    pool.outline = await pool.load(first);
    return pool;
  }

  async checkAgent(): Promise<void> {
    await this.leastBusy().ask("checkAgent", undefined);
  }

  async run(request: TrialRequest, onLateCrash: OnLateCrash): Promise<EncodedTrial> {
    for (let unexplainedDeaths = 0; ; ) {
      try {
        // After two deaths that no trial can be blamed for, only running alone can show whose fault they are.
        return await (unexplainedDeaths < 2 ? this.runShared(request, onLateCrash) : this.runAlone(request));
      } catch (error) {
        if (!(error instanceof WorkerDied) || this.isClosed) throw error;
        if (error.culprit) return this.settleCulprit(request, error, onLateCrash);
        if (!error.isExplained && ++unexplainedDeaths > 2) return giveUp(request, error);
      }
    }
  }

  async settle(): Promise<void> {
    await Promise.allSettled([...this.loaded].map((worker) => worker.ask("settle", undefined)));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.watchdog);
    await Promise.all([...this.workers.keys()].map((worker) => this.retire(worker)));
  }

  private async runShared(request: TrialRequest, onLateCrash: OnLateCrash): Promise<EncodedTrial> {
    const worker = this.leastBusy();
    if (!this.loaded.has(worker)) await this.workers.get(worker);
    return worker.ask("trial", request, onLateCrash);
  }

  private runAlone(request: TrialRequest): Promise<EncodedTrial> {
    const turn = this.soloTurn.then(async () => {
      const worker = this.spawn();
      this.isolated.add(worker);
      await this.workers.get(worker);
      return worker.ask("trial", request).finally(() => this.retire(worker));
    });
    this.soloTurn = turn.catch(() => {});
    return turn;
  }

  /** What the trial did before it died is graded like a recording, so that a broken invariant still blocks. */
  private async settleCulprit(
    request: TrialRequest,
    death: WorkerDied,
    onLateCrash: OnLateCrash,
  ): Promise<EncodedTrial> {
    if (request.recording || !death.culprit) return giveUp(request, death);
    const recording = recoverAttempt(death.message, death.culprit, this.outline.timeouts);
    const encoded = await this.run({ ...request, recording }, onLateCrash);

    const summary = decodeSummary(encoded);
    const mayRetry = summary.status === "errored" && death.culprit.marker.phase === "agent" && !request.retries;
    return mayRetry ? this.run({ ...request, retries: [retryOf(summary)] }, onLateCrash) : encoded;
  }

  /** A new worker takes trials only once it has loaded, unless there is no other. */
  private leastBusy(): WorkerProcess {
    let best: WorkerProcess | undefined;
    let loading: WorkerProcess | undefined;
    for (const worker of this.workers.keys()) {
      if (!worker.isAlive || this.isolated.has(worker)) continue;
      if (!this.loaded.has(worker)) loading = worker;
      else if (!best || worker.openQuestions < best.openQuestions) best = worker;
    }
    if (!best) return loading ?? this.spawn();
    if (best.openQuestions >= TRIALS_PER_WORKER && this.workers.size < this.options.maxWorkers) this.spawn();
    return best;
  }

  private spawn(): WorkerProcess {
    if (this.isClosed) throw new WorkerDied("closed");
    const worker = new WorkerProcess(this.options);
    // Whoever waits for this worker hears of a failure; if nobody does, the others carry on.
    this.load(worker).catch(() => {});
    return worker;
  }

  private load(worker: WorkerProcess): Promise<SuiteOutline> {
    const timer = setTimeout(() => worker.kill(), LOAD_TIMEOUT_MS).unref();
    const loading = worker.ask("load", this.compiled).then(
      (outline) => {
        clearTimeout(timer);
        this.loaded.add(worker);
        return outline;
      },
      async (error) => {
        await worker.kill();
        if (!(error instanceof WorkerDied)) throw error;
        const message = `The process ended while it was loading the eval file (${error.message}).`;
        throw new SetupError({ file: this.compiled.file, message, remedy: "Check what the file does when imported." });
      },
    );
    this.workers.set(worker, loading);
    worker.ended.then(() => {
      for (const members of [this.workers, this.loaded, this.isolated]) members.delete(worker);
    });
    return loading;
  }

  private async retire(worker: WorkerProcess): Promise<void> {
    const timer = setTimeout(() => worker.kill(), CLOSE_TIMEOUT_MS);
    await worker.ask("close", undefined).catch(() => {});
    clearTimeout(timer);
    await worker.kill();
  }

  private killStuckWorkers(): void {
    for (const worker of this.loaded) {
      if (!worker.isAlive || worker.openQuestions === 0) continue;
      const { agentMs, harnessMs } = this.outline.timeouts;
      const { id, phase, since, usedMs } = worker.marker;
      const heldMs = Date.now() - since;
      // A harness step may be tried twice. With no trial running, some trial's timer is due within the longest wait.
      const allowedMs = id === 0 ? harnessMs + MAX_WAIT_MS : phase === "agent" ? agentMs - usedMs : harnessMs;
      if (since > 0 && heldMs > allowedMs + GRACE_MS) worker.kill();
    }
  }
}

function giveUp(request: TrialRequest, { message }: WorkerDied): EncodedTrial {
  const why = `The process that ran this trial hung or ended (${message}), for no reason that could be traced.`;
  return encodeTrial(ungradedTrial(request, { kind: "broken", message: why }));
}
