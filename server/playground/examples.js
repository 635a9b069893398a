// What the page starts with, and other texts to try.

import { addMessage } from "./chat_editor.js";
import { byId, changed, element } from "./dom.js";
import { textOf } from "./long_text.js";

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

export function offerExamples() {
  const field = byId("text", HTMLTextAreaElement);
  const buttons = Object.entries(TEXTS).map(([name, text]) => {
    const button = element("button", "small", name);
    button.addEventListener("click", () => {
      field.value = text;
      changed(field);
    });
    return button;
  });
  byId("examples").append(...buttons);

  // An example replaces the text beyond undoing, so none is offered over the user's own.
  const replaceable = ["", ...Object.values(TEXTS)];
  const offer = () => (byId("examples").hidden = !replaceable.includes(textOf(field)));
  field.addEventListener("input", offer);
  field.value ||= TEXTS.Prose;
  offer();

  addMessage({ role: "system", content: "You answer in one sentence." });
  addMessage({ role: "user", content: "Why is the sky blue?" });
}
