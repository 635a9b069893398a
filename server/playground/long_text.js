// A browser takes seconds to lay out a megabyte in a text field, and may do so again at each key.
// So only the start of a long paste goes into the field, and the rest is held here.

import { byId, changed } from "./dom.js";
import { characterCount, counted, head } from "./wording.js";

const LONGEST_PASTE = 50_000;
const SHOWN_START = 5000;

/** @type {WeakMap<HTMLTextAreaElement, {rest: string, note: Element}>} */
const held = new WeakMap();

/**
 * All of a field's text, with what is held for it.
 * @param {HTMLTextAreaElement} field
 */
export const textOf = (field) => field.value + restOf(field);

/** @param {HTMLTextAreaElement} field */
const restOf = (field) => held.get(field)?.rest ?? "";

/**
 * @param {HTMLTextAreaElement} field
 * @param {string} rest
 */
function hold(field, rest) {
  const template = byId("held-text", HTMLTemplateElement);
  const note = /** @type {Element} */ (template.content.children[0].cloneNode(true));
  const [label, showAll, drop] = note.children;
  const more = counted(characterCount(rest), "more character");
  label.textContent = `This is the start of your text. ${more} follow, and are tokenized too.`;
  /** @param {string} ending */
  const endWith = (ending) => {
    release(field);
    field.value += ending;
    field.focus();
    changed(field);
  };
  showAll.addEventListener("click", () => endWith(rest));
  drop.addEventListener("click", () => endWith(""));
  release(field);
  field.before(note);
  held.set(field, { rest, note });
}

/** @param {HTMLTextAreaElement} field */
function release(field) {
  held.get(field)?.note.remove();
  held.delete(field);
}

/**
 * To select all that is shown is to select the rest too.
 * @param {HTMLTextAreaElement} field
 */
function releaseIfAllSelected(field) {
  if (field.value && field.selectionEnd - field.selectionStart === field.value.length)
    release(field);
}

addEventListener("beforeinput", ({ target }) => {
  if (target instanceof HTMLTextAreaElement) releaseIfAllSelected(target);
});

document.addEventListener("paste", (event) => {
  const field = event.target;
  const pasted = event.clipboardData?.getData("text/plain") ?? "";
  if (!(field instanceof HTMLTextAreaElement) || pasted.length <= LONGEST_PASTE) return;
  event.preventDefault();
  releaseIfAllSelected(field);
  const text =
    field.value.slice(0, field.selectionStart) +
    pasted.replace(/\r\n?/g, "\n") + // As the field itself would.
    textOf(field).slice(field.selectionEnd);
  field.value = head(text, SHOWN_START);
  hold(field, text.slice(field.value.length));
  changed(field);
});
