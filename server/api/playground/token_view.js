// Shows a page of tokens, and lets a pointer or the keyboard pick among them.

import { drawCell, drawChip } from "./cells.js";
import { byId, chosen, element, say } from "./dom.js";
import { Layout } from "./layout.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { number } from "./wording.js";

/** @import {Tokenized} from "./tokenize.js" */

const LONGEST_EDIT = 1000;

const view = byId("tokens");

// Both are set before the view is first visible.
/** @type {Tokenized} */
let result;
/** @type {Layout} */
let layout;

let page = 0;
/** The token that the arrow keys move from. */
let cursor = 0;
/** @type {Map<HTMLElement, number[]>} The tokens of each cell on the page. */
let cells = new Map();
/** @type {number[] | null} The tokens that are outlined. */
let picked = null;

/**
 * Keeps the reader's place through a small edit, and shows another text from its start.
 * @param {Tokenized} newResult
 */
export function showTokens(newResult) {
  if (result && !isSmallEdit(result.text, newResult.text)) page = cursor = view.scrollTop = 0;
  result = newResult;
  layout = new Layout(result);
  draw(Math.min(page, layout.pageCount - 1));
}

/**
 * @param {string} before
 * @param {string} after
 */
function isSmallEdit(before, after) {
  const shorter = Math.min(before.length, after.length);
  let kept = 0;
  while (kept < shorter && before[kept] === after[kept]) kept += 1;
  for (let back = -1; kept < shorter && before.at(back) === after.at(back); back -= 1) kept += 1;
  return Math.max(before.length, after.length) - kept <= Math.min(kept, LONGEST_EDIT);
}

/** @param {number} newPage */
function draw(newPage) {
  if (newPage !== page) view.scrollTop = 0;
  page = newPage;
  const [first, end] = layout.tokensOf(page);
  if (cursor < first || cursor >= end) cursor = first;

  cells = new Map();
  if (chosen("view") === "text") {
    for (const cell of layout.cellsOf(page)) cells.set(drawCell(cell, result), cell.tokens);
  } else {
    const labels = chosen("view") === "id" ? result.ids : result.spellings;
    for (let token = first; token < end; token += 1) {
      cells.set(drawChip(String(labels[token]), token, result), [token]);
    }
  }
  unpick();
  // Real spaces part the chips, so that they are still apart when they are copied.
  const isChips = view.classList.toggle("chips", chosen("view") !== "text");
  view.replaceChildren(
    ...[...cells.keys()].flatMap((cell, at) => (isChips && at > 0 ? [" ", cell] : cell)),
  );
  for (const cell of view.querySelectorAll(".spaced")) cell.before(element("wbr", ""));

  for (const entry of byId("legend").querySelectorAll("li")) {
    entry.hidden = !view.querySelector(entry.dataset.for ?? "");
  }
  byId("pager").hidden = layout.pageCount === 1;
  // A disabled button would drop the keyboard's focus.
  byId("previous-page").ariaDisabled = String(page === 0);
  byId("next-page").ariaDisabled = String(page === layout.pageCount - 1);
  say("page-range", `Tokens ${number(first + 1)} to ${number(end)}`);
}

/** @param {number} pages */
function turn(pages) {
  if (page + pages >= 0 && page + pages < layout.pageCount) draw(page + pages);
}

/**
 * Outlines all that the tokens cover, and gives their ids beside the cell.
 * @param {HTMLElement} cell
 * @param {number[]} tokens
 */
function pick(cell, tokens) {
  if (tokens === picked) return;
  picked = tokens;
  const wanted = new Set(tokens);
  for (const [other, its] of cells) {
    other.classList.toggle("current", other === cell || its.some((token) => wanted.has(token)));
  }
  showTooltip(cell, tokens, result);
}

export function unpick() {
  picked = null;
  for (const cell of view.querySelectorAll(".current")) cell.classList.remove("current");
  hideTooltip();
}

/** @param {number} token */
function moveTo(token) {
  if (result.ids.length === 0) return;
  cursor = Math.max(0, Math.min(token, result.ids.length - 1));
  if (layout.pageOf(cursor) !== page) draw(layout.pageOf(cursor));
  const [cell] = [...cells].find(([, tokens]) => tokens.includes(cursor)) ?? [];
  if (!cell) return;
  cell.scrollIntoView({ block: "nearest" });
  pick(cell, [cursor]);
}

/**
 * @param {Event} event
 * @returns {number[]} The tokens that it points at.
 */
function pickPointedAt({ target }) {
  const cell = /** @type {HTMLElement} */ (/** @type {Element} */ (target).closest(".cell"));
  const tokens = cells.get(cell);
  if (tokens) pick(cell, tokens);
  else unpick();
  return tokens ?? [];
}

/** @type {Record<string, () => number>} */
const KEY_TARGETS = {
  ArrowLeft: () => cursor - 1,
  ArrowRight: () => cursor + 1,
  Home: () => 0,
  End: () => Infinity,
  PageUp: () => layout.tokensOf(Math.max(page - 1, 0))[0],
  PageDown: () => layout.tokensOf(page)[1],
};

view.addEventListener("keydown", (event) => {
  if (!Object.hasOwn(KEY_TARGETS, event.key) || event.altKey || event.metaKey) return;
  event.preventDefault();
  moveTo(KEY_TARGETS[event.key]());
});
view.addEventListener("focus", () => view.matches(":focus-visible") && moveTo(cursor));
view.addEventListener("blur", unpick);
view.addEventListener("click", (event) => (cursor = pickPointedAt(event)[0] ?? cursor));
// Not pointerover, which a mouse at rest gets when the keyboard scrolls cells by under it.
view.addEventListener(
  "pointermove",
  (event) => event.pointerType !== "touch" && pickPointedAt(event),
);
view.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && unpick());
addEventListener("keydown", (event) => event.key === "Escape" && unpick());

byId("view").addEventListener("change", () => result && draw(page));
byId("previous-page").addEventListener("click", () => turn(-1));
byId("next-page").addEventListener("click", () => turn(1));
byId("show-cut").addEventListener("click", () => {
  view.focus();
  moveTo(result.cutEdge);
});
