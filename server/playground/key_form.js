// Asks for the API key, which is then held in memory alone.

import { hasKey, useKey } from "./api.js";
import { byId, say } from "./dom.js";

const form = byId("key-form");
const field = byId("key", HTMLInputElement);

export function askForKey() {
  form.hidden = false;
  say("key-note", hasKey() ? "The server refused that key." : "");
  field.ariaInvalid = String(hasKey());
  field.focus();
  field.select();
}

/** Call it once the page has something else to give the focus to. */
export function closeKeyForm() {
  if (form.contains(document.activeElement)) byId("model").focus();
  form.hidden = true;
  field.value = "";
}

/** @param {() => void} listener */
export function onNewKey(listener) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    say("key-note", "");
    useKey(field.value.trim());
    listener();
  });
}
