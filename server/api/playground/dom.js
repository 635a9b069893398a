// The few things that every view does to the page. Strings only ever become text, never markup.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`The page has no such #${id}`);
  return /** @type {T} */ (found);
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Leaves equal text alone, since a screen reader would say it again.
 * @param {string} id
 * @param {string} text
 */
export function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/**
 * The value of the radio button that is on.
 * @param {string} groupId
 */
export function chosen(groupId) {
  return /** @type {HTMLInputElement} */ (byId(groupId).querySelector(":checked")).value;
}

/**
 * Raises the event that typing would, for a change that a script made.
 * @param {Element} control
 */
export function changed(control) {
  control.dispatchEvent(new Event("input", { bubbles: true }));
}
