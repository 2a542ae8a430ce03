export { type CitesSourceOptions, citesSource } from "../graders/text/cites-source.js";
export { matchesSchema } from "../graders/text/matches-schema.js";
export { type ContainsOptions, contains, matches } from "../graders/text/phrases.js";
export { type SimilarToOptions, similarTo } from "../judges/similar-to.js";
