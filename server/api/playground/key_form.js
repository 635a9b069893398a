// Asks for the API key, which is then held in memory alone.

import { hasKey, useKey } from "./api.js";
import { byId, say } from "./dom.js";

const form = byId("key-form");
const field = byId("key", HTMLInputElement);

/** @type {HTMLElement} Gets the focus once a key is accepted. */
let cameFrom = byId("model");
let isFieldSent = false;

/**
 * Takes the focus only from a page that has no other use for it, since the user may be typing.
 * @returns {boolean} Whether the form has the focus.
 */
export function askForKey() {
  form.hidden = false;
  say("key-note", hasKey() ? "The server refused that key." : "");
  field.ariaInvalid = String(hasKey());
  if (byId("workbench").hidden || form.contains(document.activeElement)) field.focus();
  const hasFocus = document.activeElement === field;
  if (hasFocus && isFieldSent) field.select();
  return hasFocus;
}

/** Call it once the page has something else to give the focus to. */
export function closeKeyForm() {
  if (form.contains(document.activeElement)) cameFrom.focus();
  form.hidden = true;
  field.value = "";
}

/** @param {() => void} listener */
export function onNewKey(listener) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    say("key-note", "");
    useKey(field.value.trim());
    isFieldSent = true;
    listener();
  });
}

field.addEventListener("input", () => (isFieldSent = false));
byId("workbench").addEventListener("focusin", ({ target }) => {
  cameFrom = /** @type {HTMLElement} */ (target);
});
byId("go-to-key").addEventListener("click", () => {
  // All the way up, where the notices cannot lie over the form.
  scrollTo(0, 0);
  field.focus();
  field.select();
});
