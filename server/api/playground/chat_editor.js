// The list of messages. A change to it raises an `input` event, as typing does.

import { byId, changed } from "./dom.js";

/** @typedef {{role: string, content: string}} Message */

const list = byId("messages");

let didLastClickRemove = false;

/** @returns {Message[]} */
export function readMessages() {
  return [...list.children].map(controlsOf).map(({ role, content }) => ({
    role: role.value,
    content: content.value.toWellFormed(),
  }));
}

/** @param {Message[]} messages */
export function setMessages(messages) {
  list.replaceChildren();
  messages.forEach(addMessage);
}

/** @param {Message} message */
function addMessage(message) {
  list.append(byId("message", HTMLTemplateElement).content.cloneNode(true));
  const item = list.children[list.children.length - 1];
  const { role, content, remove } = controlsOf(item);
  role.value = message.role;
  content.value = message.content;
  remove.addEventListener("click", () => {
    controlsOf(item.nextElementSibling ?? item.previousElementSibling ?? item).content.focus();
    item.remove();
    didLastClickRemove = true;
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

/**
 * Removing a message moves another control under the pointer, which a double click would then hit.
 * @param {MouseEvent} event
 */
function ignoreRestOfDoubleClick(event) {
  if (event.detail <= 1) didLastClickRemove = false;
  if (!didLastClickRemove) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("mousedown", ignoreRestOfDoubleClick, { capture: true });
addEventListener("click", ignoreRestOfDoubleClick, { capture: true });
