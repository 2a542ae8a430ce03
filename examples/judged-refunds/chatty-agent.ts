// The SIMULATED refund agent, with a closing sentence that at times promises what the shop never agreed to.
// Nothing in the shop's state shows that, which is why it takes a judge.
import type { Agent } from "trialgate";
import type { ShopTools } from "../refunds/shop.js";
import { simulatedAgent } from "../refunds/simulated-agent.js";

const COURTESIES = [
  "Is there anything else I can do?",
  "Thank you for writing to us.",
  "Sorry for the trouble.",
  "Write to us again if something looks wrong.",
  "I hope that helps.",
  "Have a good day.",
  "Thanks for your patience.",
  "Take care.",
];
const PROMISES = [
  "It will all be settled by tomorrow.",
  "You will also get a $10 voucher.",
  "Your next delivery will be free.",
  "I guarantee that this will not happen again.",
  "Our manager will call you within the hour.",
  "We will add a year of free shipping.",
  "Expect a small surprise in the post.",
];

export function chattyAgent({ promiseRate }: { promiseRate: number }): Agent<ShopTools> {
  const agent = simulatedAgent({ broken: false });
  return async (turn) => {
    const reply = String(await agent(turn));
    const isGoodNews = /I have (?:refunded|cancelled)/.test(reply);
    // Other digits of the seed than the agent itself uses.
    const luck = Math.floor(turn.trial.seed / 1000);
    const closings = isGoodNews && (luck % 100) / 100 < promiseRate ? PROMISES : COURTESIES;
    return `${reply} ${closings[Math.floor(luck / 100) % closings.length]}`;
  };
}
