// What the user has entered, kept in the page's entry of the history for Back and Reload. A browser
// would restore only the controls that are in the markup, and would not tell the page.

import { readMessages, setMessages } from "./chat_editor.js";
import { byId, changed } from "./dom.js";

/** @import {Message} from "./chat_editor.js" */

/**
 * @typedef {object} Draft
 * @property {Record<string, string | boolean>} values Of the controls that were edited.
 * @property {Message[]} messages
 */

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

const workbench = byId("workbench");

// The API key's field is not among them, and no message is there yet.
const controls = /** @type {Control[]} */ ([
  ...workbench.querySelectorAll("input, select, textarea"),
]);
/** @type {Set<EventTarget | null>} */
const edited = new Set();

/** @param {Control} control */
export const isEdited = (control) => edited.has(control);

/** @param {Control} control */
const nameOf = (control) => control.id || `${control.name}=${control.value}`;

/** @param {Control} control */
const propertyOf = ({ type }) => (type === "checkbox" || type === "radio" ? "checked" : "value");

function save() {
  const values = controls
    .filter(isEdited)
    .map((it) => [nameOf(it), Reflect.get(it, propertyOf(it))]);
  history.replaceState({ values: Object.fromEntries(values), messages: readMessages() }, "");
}

/** @param {Draft} draft */
function restore({ values, messages }) {
  const restored = controls.filter((control) => nameOf(control) in values);
  for (const control of restored) {
    Object.assign(control, { [propertyOf(control)]: values[nameOf(control)] });
    // The model that was chosen may be served no more.
    if (control instanceof HTMLSelectElement && !control.value) control.selectedIndex = 0;
    edited.add(control);
  }
  setMessages(messages);
  restored.forEach(changed);
}

/** Call it once, when the models are on offer. It raises `input` events, as typing does. */
export function keepDraft() {
  if (history.state) restore(history.state);
  workbench.addEventListener("input", ({ target }) => edited.add(target));
  // Not at each key, since the text may be long.
  workbench.addEventListener("change", save);
  addEventListener("beforeunload", save);
}
