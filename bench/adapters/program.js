import { plainLoop } from "./plain.js";

console.log(await plainLoop(process.env.OPENAI_BASE_URL, process.env.TRIALGATE_MCP_URL));
