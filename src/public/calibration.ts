export type { Calibration, DimensionAgreement } from "../core/calibration.js";
