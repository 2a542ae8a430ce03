export type { ReplayOptions } from "../models/traffic/options.js";
