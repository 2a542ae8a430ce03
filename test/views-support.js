import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** A webhook that gives these statuses in turn. */
export async function webhook(...statuses) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    requests.push({ path: request.url, body: JSON.parse(body) });
    response.writeHead(statuses.shift() ?? 200, { location: "/elsewhere" }).end();
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}/hook/t0ps3cret`, requests, server };
}
