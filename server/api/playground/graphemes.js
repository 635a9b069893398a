// Where a text may be parted without breaking what a reader sees as one character.

const segmenter = new Intl.Segmenter();

export class Graphemes {
  #length;
  #segments;
  // Neighbouring tokens ask about the same one, which may be of any length.
  #last = { start: 0, end: 0 };

  /** @param {string} text */
  constructor(text) {
    this.#length = text.length;
    this.#segments = segmenter.segment(text);
  }

  /**
   * The last boundary at or before an offset.
   * @param {number} offset
   */
  floor(offset) {
    return this.#around(offset).start;
  }

  /**
   * The first boundary at or after an offset.
   * @param {number} offset
   */
  ceil(offset) {
    const { start, end } = this.#around(offset);
    return start === offset ? start : end;
  }

  /** @param {number} offset */
  #around(offset) {
    if (offset < this.#last.start || offset >= this.#last.end) {
      const found = this.#segments.containing(offset);
      this.#last = found
        ? { start: found.index, end: found.index + found.segment.length }
        : { start: this.#length, end: this.#length };
    }
    return this.#last;
  }
}
