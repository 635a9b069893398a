// What the page starts with, and other texts and chats to try. An example replaces the input beyond
// undoing, so none is offered over the user's own.

import { readMessages, setMessages } from "./chat_editor.js";
import { byId, changed, element } from "./dom.js";

/** @import {Model} from "./api.js" */
/** @import {Message} from "./chat_editor.js" */

const TEXTS = {
  Prose:
    "A model never sees letters. It sees tokens: common words whole, and rarer ones like " +
    "antidisestablishmentarianism in pieces.\n\nEven one character can take several: 🦜 鸚鵡",
  Emoji: "A family 👨‍👩‍👧‍👦, a flag 🇧🇷, a wave 👋🏽 and a key 7️⃣ each look like one character.",
  Scripts: [
    "Good morning, world",
    "世界，早上好",
    "おはよう、世界",
    "좋은 아침, 세상",
    "Chào buổi sáng, thế giới",
    "Доброе утро, мир",
    "صباح الخير يا عالم",
    "בוקר טוב, עולם",
  ].join("\n"),
  Code: 'def mean(values):\n    if not values:\n        raise ValueError("empty")\n    return sum(values) / len(values)\n',
  Long: Array.from({ length: 99 }, (_, at) => `${99 - at} green bottles hang on the wall.`).join(
    "\n",
  ),
};

const SYSTEM = { role: "system", content: "You answer in one sentence." };
const QUESTION = [SYSTEM, { role: "user", content: "Why is the sky blue?" }];

/** @type {Record<string, Message[]>} Those for the model that is chosen. */
let chats = { Question: QUESTION };

export function offerExamples() {
  const field = byId("text", HTMLTextAreaElement);
  /** @param {string} text */
  const setText = (text) => {
    field.value = text;
    changed(field);
  };
  offerButtons("examples", TEXTS, setText);
  const replaceable = ["", ...Object.values(TEXTS)];
  field.addEventListener("input", () => {
    byId("examples").hidden = !replaceable.includes(field.value);
  });
  setText(TEXTS.Prose);

  byId("messages").addEventListener("input", hideChatsOverOwn);
  setMessages(QUESTION);
}

/**
 * One chat spells a control token of the model, so it changes with the model, even while it shows.
 * @param {Model} model
 */
export function offerChatsFor({ named_tokens, special_tokens, control_token_ids }) {
  const marker = [named_tokens.eos_token, ...special_tokens].find((token) =>
    control_token_ids.includes(token?.id),
  );
  const shown = shownChat();
  chats = { Question: QUESTION };
  if (marker) {
    const content = `Does ${marker.content} end my turn?`;
    chats["Control token"] = [SYSTEM, { role: "user", content }];
  }
  offerButtons("chat-examples", chats, setMessages);
  if (shown && shown !== shownChat()) setMessages(chats[shown] ?? QUESTION);
  hideChatsOverOwn();
}

/** The name of the example that the messages are, if they are one. */
function shownChat() {
  const messages = readMessages();
  /** @type {(message: Message, at: number) => boolean} */
  const isShown = ({ role, content }, at) =>
    role === messages[at].role && content === messages[at].content;
  return Object.keys(chats).find(
    (name) => chats[name].length === messages.length && chats[name].every(isShown),
  );
}

function hideChatsOverOwn() {
  byId("chat-examples").hidden = !shownChat();
}

/**
 * @template T
 * @param {string} groupId
 * @param {Record<string, T>} examples
 * @param {(example: T) => void} use
 */
function offerButtons(groupId, examples, use) {
  const buttons = Object.entries(examples).map(([name, example]) => {
    const button = element("button", "small", name);
    button.addEventListener("click", () => use(example));
    return button;
  });
  const [label] = byId(groupId).children;
  byId(groupId).replaceChildren(label, ...buttons);
}
