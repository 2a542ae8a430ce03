// An MCP server on the official SDK. As a program, it speaks over stdio.
import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

export function notesServer(notes) {
  const server = new McpServer({ name: "notes", version: "1" });
  const say = (text, more) => ({ content: [{ type: "text", text }], ...more });
  server.registerTool("add", { description: "Add a note.", inputSchema: z.object({ text: z.string() }) }, ({ text }) =>
    notes.includes(text) ? say("It is there already.", { isError: true }) : say(`Note ${notes.push(text)}`),
  );
  server.registerTool("clear", {}, () => say(`${notes.splice(0).length} removed`));
  server.registerTool("about", {}, () => {
    const helper = spawn("sleep", ["600"], { stdio: "ignore" }).pid;
    return say("", { structuredContent: { pids: [process.pid, helper], env: process.env } });
  });
  server.registerTool("die", {}, () => {
    console.error("Out of ink.");
    process.exit(7);
  });
  server.registerResource("notes", "notes://all", {}, ({ href }) => ({
    contents: [{ uri: href, text: JSON.stringify(notes) }],
  }));
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const notes = [];
  console.log("A line of log, where it does not belong.");
  serveStdio(() => notesServer(notes));
}
