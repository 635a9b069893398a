// The list of messages. A change to it raises an `input` event, as typing does.

import { byId, changed } from "./dom.js";
import { textOf } from "./long_text.js";

/** @typedef {{role: string, content: string}} Message */

const list = byId("messages");

/** @returns {Message[]} */
export function readMessages() {
  return [...list.children].map(controlsOf).map(({ role, content }) => ({
    role: role.value,
    content: textOf(content).toWellFormed(),
  }));
}

/** @param {Message} message */
export function addMessage(message) {
  list.append(byId("message", HTMLTemplateElement).content.cloneNode(true));
  const item = list.children[list.children.length - 1];
  const { role, content, remove } = controlsOf(item);
  role.value = message.role;
  content.value = message.content;
  remove.addEventListener("click", () => {
    controlsOf(item.nextElementSibling ?? item.previousElementSibling ?? item).content.focus();
    item.remove();
    listChanged();
  });
  listChanged();
  return content;
}

/** @param {Element} item */
function controlsOf(item) {
  return {
    role: item.getElementsByTagName("select")[0],
    content: item.getElementsByTagName("textarea")[0],
    remove: item.getElementsByTagName("button")[0],
  };
}

function listChanged() {
  [...list.children].map(controlsOf).forEach(({ role, content, remove }, index) => {
    role.ariaLabel = `Role of message ${index + 1}`;
    content.ariaLabel = `Content of message ${index + 1}`;
    remove.ariaLabel = `Remove message ${index + 1}`;
    remove.disabled = list.children.length === 1;
  });
  changed(list);
}

byId("add-message").addEventListener("click", () => {
  const role = readMessages().at(-1)?.role === "user" ? "assistant" : "user";
  addMessage({ role, content: "" }).focus();
});
