import http2 from "node:http2";
import { syncBuiltinESMExports } from "node:module";
import { hookFetch } from "./fetch-hook.js";
import { currentTape } from "./scope.js";
import { guardUndici, tapDispatcher } from "./tap-dispatcher.js";
import { tapFetch } from "./tap-fetch.js";
import { tapHttp } from "./tap-http.js";

let isTapped = false;

/** Leads this process's HTTP traffic past the running trial's tape. Traffic outside any tape goes on as before. */
export function tapTraffic(): void {
  // Each time, because the user's code may have put in a `fetch` or a dispatcher of its own.
  hookFetch(tapFetch);
  tapDispatcher();
  if (isTapped) return;
  isTapped = true;
  tapHttp();
  guardUndici();
  guardHttp2();
}

function guardHttp2(): void {
  http2.connect = new Proxy(http2.connect, {
    apply(connect, self, args: [string | URL]): unknown {
      const tape = currentTape();
      const url = tape?.mode === "replay" && new URL(args[0]);
      if (url && !tape.isLive(url)) throw tape.refuse(`An HTTP/2 connection to ${url.host}`);
      return Reflect.apply(connect, self, args);
    },
  });
  syncBuiltinESMExports();
}
