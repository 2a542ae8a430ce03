export {
  type Directory,
  type DirectoryState,
  directoryEnvironment,
  type ShellOptions,
} from "../environments/directory.js";
export { fileTools, shellTool } from "../environments/directory-tools.js";
export { type McpConnection, mcpEnvironment } from "../environments/mcp.js";
export { type PostgresDatabase, postgresEnvironment } from "../environments/postgres.js";
