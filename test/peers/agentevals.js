// A file of its own, so that the package is looked for only when it is installed.
export { createTrajectoryMatchEvaluator } from "agentevals";
