/** What Trialgate itself writes into a project. None of it is part of the agent. */
export const OWN_FILES = ["**/*.{baseline,calibration,drafts}.json", "**/*.rubric.yaml", "**/*.recordings/**"];
