const concurrency = Number(process.env.BENCH_CONCURRENCY);

// Tuned for speed: a thread and not a process, no isolation, and no reporter but the one that stores the results.
export default {
  test: {
    include: ["vitest-evals.test.ts"],
    pool: "threads",
    isolate: false,
    reporters: ["json"],
    ...(concurrency > 1 && { sequence: { concurrent: true }, maxConcurrency: concurrency }),
  },
};
