import type { Variables } from "./host.js";

const TIMEOUT_MS = 30_000;
const PAGE_SIZE = 100;
const MAX_PAGES = 100;

export const TOKEN_VARIABLE = "TRIALGATE_GITHUB_TOKEN";

/** The REST API at `GITHUB_API_URL`. A path that does not begin with a slash is below the repository. */
export class GitHubApi {
  constructor(private readonly variables: Variables) {}

  async request<Reply>(path: string, method = "GET", body?: object): Promise<Reply> {
    const { GITHUB_API_URL: origin, GITHUB_REPOSITORY: repository, [TOKEN_VARIABLE]: token } = this.variables;
    if (!origin || !token) throw new Error(`${origin ? TOKEN_VARIABLE : "GITHUB_API_URL"} is not set`);
    const response = await fetch(`${origin}${path.startsWith("/") ? path : `/repos/${repository}/${path}`}`, {
      method,
      headers: {
        accept: "application/vnd.github+json",
        authorization: `Bearer ${token}`,
        "content-type": "application/json",
        "user-agent": "trialgate",
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) throw new Error(`GitHub answered ${response.status} to ${method} ${path}`);
    return (await response.json()) as Reply;
  }

  /** Every item of a paged list, oldest first. */
  async list<Item>(path: string): Promise<Item[]> {
    const items: Item[] = [];
    for (let page = 1; page <= MAX_PAGES; page++) {
      const more = await this.request<Item[]>(`${path}?per_page=${PAGE_SIZE}&page=${page}`);
      items.push(...more);
      if (more.length < PAGE_SIZE) return items;
    }
    throw new Error(`${path} has more than ${MAX_PAGES} pages`);
  }
}
