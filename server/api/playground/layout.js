// Lays tokens over their text: in pages, so that the work for a view is bounded whatever the
// input's size, and within a page in cells.

import { Graphemes } from "./graphemes.js";

/** @import {Tokenized} from "./tokenize.js" */

/**
 * @typedef {object} Cell A run of whole graphemes that the same tokens cover.
 * @property {string} text Empty for a token that covers nothing.
 * @property {number[]} tokens Their indexes. None if the tokenizer passed over this text.
 */

const PAGE_TOKENS = 1000;
const PAGE_CHARACTERS = 12_000;
// A page grows by up to so many tokens to end between two graphemes.
const PAGE_SLACK = 200;

export class Layout {
  #result;
  #graphemes;
  #firstInText;
  /** The first token of each page, and then the number of tokens. */
  #pageStarts = [0];

  /** @param {Tokenized} result */
  constructor(result) {
    this.#result = result;
    this.#graphemes = new Graphemes(result.text);
    this.#firstInText = result.ids.findIndex((_, index) => !result.isAdded(index));
    let start = 0;
    do {
      start = this.#pageEnd(start);
      this.#pageStarts.push(start);
    } while (start < result.ids.length);
  }

  get pageCount() {
    return this.#pageStarts.length - 1;
  }

  /** @param {number} token */
  pageOf(token) {
    return this.#pageStarts.findLastIndex((start) => start <= token);
  }

  /**
   * The first token of a page, and the one after its last.
   * @param {number} page
   */
  tokensOf(page) {
    return this.#pageStarts.slice(page, page + 2);
  }

  /**
   * @param {number} page
   * @returns {Cell[]} In the order of the text.
   */
  cellsOf(page) {
    const { text, ids } = this.#result;
    const [first, end] = this.tokensOf(page);
    const covers = Array.from({ length: end - first }, (_, at) => this.#cover(first + at));
    const from = first === 0 ? 0 : covers[0][0];
    const to = end === ids.length ? text.length : this.#cover(end)[0];
    const edges = [...new Set([from, to, ...covers.flat()])].sort((a, b) => a - b);

    const places = edges.map((edge, at) => ({
      empty: /** @type {Cell[]} */ ([]),
      cell: /** @type {Cell} */ ({ text: text.slice(edge, edges[at + 1] ?? edge), tokens: [] }),
    }));
    const placeAt = new Map(edges.map((edge, at) => [edge, at]));
    covers.forEach(([start, stop], offset) => {
      const token = first + offset;
      let at = /** @type {number} */ (placeAt.get(start));
      if (start === stop) places[at].empty.push({ text: "", tokens: [token] });
      for (; edges[at] < stop; at += 1) places[at].cell.tokens.push(token);
    });
    return places.flatMap(({ empty, cell }) => (cell.text ? [...empty, cell] : empty));
  }

  /**
   * A token's span, widened to whole graphemes. An added token stands at one end of the text.
   * @param {number} token
   */
  #cover(token) {
    const { text, spans, isAdded } = this.#result;
    if (isAdded(token)) {
      const isLeading = token < this.#firstInText || token === 0;
      return isLeading ? [0, 0] : [text.length, text.length];
    }
    return [this.#graphemes.floor(spans[token][0]), this.#graphemes.ceil(spans[token][1])];
  }

  /** @param {number} first */
  #pageEnd(first) {
    const { spans } = this.#result;
    const full = Math.min(first + PAGE_TOKENS, spans.length);
    let end = Math.min(first + 1, full);
    while (end < full && spans[end][0] - spans[first][0] < PAGE_CHARACTERS) end += 1;
    const overfull = Math.min(end + PAGE_SLACK, spans.length);
    while (end < overfull && this.#cover(end)[0] < this.#cover(end - 1)[1]) end += 1;
    return end;
  }
}
