export { type ToolLoopOptions, toolLoop } from "./agents/tool-loop.js";
export type { Agent, AgentInput, AgentReply, AgentTool, ModelCall, OwnCall, Recorder } from "./core/agent.js";
export type { Baseline } from "./core/baseline.js";
export { InfraError, type Problem, SetupError, ToolError } from "./core/errors.js";
export type { Difference, Grade, GradeDetails, Grader, GraderInput, GraderResult, Scoring } from "./core/grade.js";
export type { Json } from "./core/json.js";
export type { Plan } from "./core/plan.js";
export type { Policy } from "./core/policy.js";
export type { Progress } from "./core/progress.js";
export type { Comparison, Finding, Note, RunResult, Verdict } from "./core/result.js";
export type { Action, Expectation, ExpectedCall, Fault, SimulatedUser, Task } from "./core/task.js";
export type { Message, ToolCall, Transcript } from "./core/transcript.js";
export type { Limits, Trial } from "./core/trial.js";
export type { Price, Usage } from "./core/usage.js";
export type { VariantTable } from "./core/variants.js";
export { customEnvironment } from "./environments/custom.js";
export type { Environment, ToolContext, ToolDefinition } from "./environments/environment.js";
export { environment, peek } from "./environments/json.js";
export { sqliteEnvironment } from "./environments/sqlite.js";
export type { SqliteDatabase } from "./environments/sqlite-database.js";
export {
  type CallScoreOptions,
  callAccuracy,
  callF1,
  type MatchCallsOptions,
  matchCalls,
  toolCorrectness,
} from "./graders/call-graders.js";
export { type CallPredicate, everyCall, never } from "./graders/invariants/each-call.js";
export { grounded, noGuessing } from "./graders/invariants/grounded.js";
export { type NoFalseSuccessOptions, noFalseSuccess } from "./graders/invariants/no-false-success.js";
export { type OnlyAfterOptions, onlyAfter } from "./graders/invariants/only-after.js";
export { atMost, noDuplicateWrite } from "./graders/invariants/repeats.js";
export { atLeast, not } from "./graders/wrappers.js";
export { keepSecret } from "./privacy/secrets.js";
export * from "./public/calibration.js";
export * from "./public/environments.js";
export * from "./public/frameworks.js";
export * from "./public/judges.js";
export * from "./public/outside-agents.js";
export * from "./public/text-graders.js";
export * from "./public/traffic.js";
export { baseline, gate, plan, run, runVariants, trialsOf } from "./runner/api.js";
export type { BaselineOptions, GateOptions, PlanOptions, RunOptions } from "./runner/library-options.js";
export { type Suite, type SuiteOptions, suite } from "./suites/suite.js";
