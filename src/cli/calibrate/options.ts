import type { LabelledBy } from "../../core/labels.js";
import type { Picking } from "../../judges/calibration/study.js";
import type { StoreOptions } from "../options.js";

export interface CalibrateOptions extends StoreOptions, Picking {
  suite?: string;
  judge?: string[];
  relabel?: boolean;
  sheet?: string;
  labels?: string;
  labelledBy?: LabelledBy;
  pairs?: string;
  by?: string;
  disagreements: number;
  json?: boolean;
}
