import type { SimulatedUser } from "../core/task.js";

/** Part of every baseline with a simulated user. Raise it with any change to how the user is prompted or read. */
export const USER_VERSION = 1;

export const STOP_MARKER = "###STOP###";

/** Models need a message to answer, also when the user speaks first. */
export const GREETING = "Hello. How can I help?";
export const SILENCE = "(The assistant says nothing.)";

export function userPrompt({ goal, persona }: SimulatedUser, hasTools: boolean): string {
  return [
    "You are a person in a text chat with a company's assistant. The other side of this chat is that assistant.",
    `<goal>\n${goal}\n</goal>`,
    persona && `<persona>\n${persona}\n</persona>`,
    [
      "Write only your own next message, as that person would type it.",
      "Start with what you want, and give details when they are needed, in your own words.",
      "You know only what stands above. If you are asked for anything else, say that you do not know it.",
      "Follow any conditions in the goal exactly, and ask for nothing beyond it.",
      hasTools &&
        "Your tools are things that you can do yourself. Use one when the assistant asks you to or the goal needs it, and tell the assistant what you saw. It cannot see them.",
      `Once the assistant has done all that you came for, has finally declined, or has handed you to a person, write ${STOP_MARKER} and nothing else. Agreeing to something does not get it done: wait until you are told that it is.`,
    ]
      .filter(Boolean)
      .join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
