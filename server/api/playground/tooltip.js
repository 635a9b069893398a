// The box that gives the ids of a cell's tokens.

import { drawChip } from "./cells.js";
import { byId, element } from "./dom.js";
import { counted, number } from "./wording.js";

/** @import {Tokenized} from "./tokenize.js" */

const MOST_ROWS = 12;
const MARGIN = 8;

const tooltip = byId("tooltip");
/** @type {HTMLElement | null} */
let anchor = null;

/**
 * @param {HTMLElement} cell
 * @param {number[]} tokens
 * @param {Tokenized} result
 */
export function showTooltip(cell, tokens, result) {
  const rows = tokens.slice(0, MOST_ROWS).map((token) => row(token, result));
  tooltip.replaceChildren(
    element("p", "quiet", heading(tokens, result)),
    element("ul", "", ...rows),
  );
  if (tokens.length > rows.length) {
    tooltip.append(element("p", "quiet", `and ${number(tokens.length - rows.length)} more`));
  }
  anchor = cell;
  place();
}

export function hideTooltip() {
  tooltip.replaceChildren();
  anchor = null;
}

/**
 * @param {number[]} tokens
 * @param {Tokenized} result
 */
function heading(tokens, result) {
  if (tokens.length === 0) return "No token’s span covers this text";
  if (tokens.length > 1) return `${counted(tokens.length, "token")} share this text`;
  const position = `Token ${number(tokens[0] + 1)} of ${number(result.ids.length)}`;
  return result.isAdded(tokens[0]) ? `${position}, added by the model` : position;
}

/**
 * @param {number} token
 * @param {Tokenized} result
 */
function row(token, result) {
  const id = element("b", "", String(result.ids[token]));
  const item = element("li", "", "id ", id, " ", drawChip(result.spellings[token], token, result));
  const facts = [result.isControl(token) && "control token", result.isCut(token) && "cut"];
  const said = facts.filter(Boolean).join(", ");
  if (said) item.append(element("span", "quiet", ` ${said}`));
  return item;
}

/** Below the cell if there is room, else above it, and never off the screen. */
function place() {
  if (!anchor) return;
  const cell = anchor.getClientRects()[0];
  const view = byId("tokens").getBoundingClientRect();
  if (!cell || cell.bottom < view.top || cell.top > view.bottom) return hideTooltip();
  const { width, height } = tooltip.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const below = cell.bottom + 1.5 * MARGIN;
  const top = below + height > clientHeight ? cell.top - height - MARGIN : below;
  tooltip.style.top = `${Math.max(top, MARGIN)}px`;
  tooltip.style.left = `${Math.max(Math.min(cell.left, clientWidth - width - MARGIN), MARGIN)}px`;
}

addEventListener("scroll", place, { capture: true });
addEventListener("resize", place);
