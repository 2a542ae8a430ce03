export {
  type AiSdkOptions,
  aiSdk,
  type LangChainOptions,
  langChain,
  type OpenaiAgentsOptions,
  openaiAgents,
} from "../agents/frameworks/adapters.js";
