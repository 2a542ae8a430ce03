import type { Json } from "../../core/json.js";
import type { HeaderValues } from "./tape.js";

/** At most one of these is set. */
export interface Body {
  json?: Json;
  /** Any other text, split at its line feeds. */
  lines?: string[];
}

export interface RecordedRequest extends Body {
  method: string;
  url: string;
  /** Of a body that is not text. */
  sha256?: string;
}

export interface RecordedEvent {
  event?: string;
  id?: string;
  json?: Json;
  data?: string;
}

export interface RecordedResponse extends Body {
  status?: number;
  headers?: HeaderValues;
  events?: RecordedEvent[];
  base64?: string;
  /** The code of the error with which the connection was lost. */
  lost?: string;
}

export interface Exchange {
  request: RecordedRequest;
  /** Missing if the caller stopped waiting for it. */
  response?: RecordedResponse;
}
