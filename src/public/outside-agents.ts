export { type ChatEndpointOptions, chatEndpoint } from "../agents/outside/chat-endpoint.js";
export { type CommandOptions, command } from "../agents/outside/command.js";
export { type HttpOptions, http } from "../agents/outside/http.js";
