// Draws one cell: its text, the colours of its tokens, and marks for what cannot be seen.

import { element } from "./dom.js";
import { Graphemes } from "./graphemes.js";
import { characterCount, counted, head, hex } from "./wording.js";

/** @import {Cell} from "./layout.js" */
/** @import {Tokenized} from "./tokenize.js" */

const HUES = 5; // As many as tokens.css has.
const MOST_BANDS = 24;
const LONGEST_TEXT = 300;

/** @type {Record<string, string>} */
const MARKS = { "\n": "↵", "\r\n": "␍↵", "\t": "→" };
// Joiners, selectors and tags shape the character before them, so they get a mark only when alone.
const UNSEEN = /( +|\r\n|[^\S ]|\p{Cc}|^\p{DI}(?=\p{DI}*$)|(?!\p{Gr_Ext}|\u200d)\p{DI})/u;
// Chromium takes the count under a cell for a character of the line. Within a number, that would
// make two numbers of it, which right-to-left text then shows in the wrong order.
const MAY_END_IN_A_NUMBER = /[\p{Nd}\p{Sc}\u066b\u066c]$/u;

/**
 * @param {Cell} cell
 * @param {Tokenized} result
 */
export function drawCell({ text, tokens }, result) {
  if (text === "") return drawChip(result.spellings[tokens[0]], tokens[0], result);
  const cell = element("span", "cell", ...visible(text));
  if (tokens.length === 0) cell.classList.add("gap");
  else if (tokens.length === 1) paint(cell, tokens[0], result);
  else paintShared(cell, tokens, result);
  if (tokens.length > 1 && !MAY_END_IN_A_NUMBER.test(text)) cell.dataset.count = `${tokens.length}`;
  cell.classList.toggle("unknown", tokens.some(result.isUnknown));
  cell.classList.toggle("spaced", /^ \S/.test(text));
  return cell;
}

/**
 * A token by itself, away from the text.
 * @param {string} label
 * @param {number} token
 * @param {Tokenized} result
 */
export function drawChip(label, token, result) {
  const chip = element("span", "cell chip", ...visible(label.replaceAll("\n", "↵")));
  paint(chip, token, result);
  return chip;
}

/**
 * @param {HTMLElement} cell
 * @param {number} token
 * @param {Tokenized} result
 */
function paint(cell, token, result) {
  cell.classList.add(`hue${token % HUES}`);
  cell.classList.toggle("added", result.isAdded(token));
  cell.classList.toggle("special", result.isSpecial(token));
  cell.classList.toggle("control", result.isControl(token));
  cell.classList.toggle("cut", result.isCut(token));
}

/**
 * A band for each token.
 * @param {HTMLElement} cell
 * @param {number[]} tokens
 * @param {Tokenized} result
 */
function paintShared(cell, tokens, result) {
  const hues = tokens.slice(0, MOST_BANDS).map((it) => (result.isCut(it) ? "-cut" : it % HUES));
  for (const part of ["bar", "tint"]) {
    const bands = hues.map(
      (hue, at) => `var(--${part}${hue}) 0 ${(100 * (at + 1)) / hues.length}%`,
    );
    cell.style.setProperty(`--${part}s`, `linear-gradient(to right, ${bands})`);
  }
  cell.classList.add("shared");
  cell.classList.toggle("control", tokens.some(result.isControl));
  cell.classList.toggle("cut", tokens.every(result.isCut));
}

/**
 * The text with its unseen characters marked, and shortened if it is very long.
 * @param {string} text
 * @returns {(Node | string)[]}
 */
function visible(text) {
  if (text.length > LONGEST_TEXT) {
    const start = head(text, LONGEST_TEXT);
    const shown = start.slice(0, new Graphemes(text).floor(start.length)) || start;
    const more = counted(characterCount(text.slice(shown.length)), "more character");
    return [...visible(shown), marked("", `… ${more}`)];
  }
  // Splitting leaves what matched at the odd places.
  return text.split(UNSEEN).map((part, at) => {
    if (at % 2 === 0) return part;
    if (part.startsWith(" ")) return element("span", "spaces", part);
    return marked(part, MARKS[part] ?? `U+${hex(part.codePointAt(0) ?? 0).toUpperCase()}`);
  });
}

/**
 * @param {string} text
 * @param {string} mark
 */
function marked(text, mark) {
  const span = element("span", "", text);
  span.dataset.mark = mark;
  return span;
}
