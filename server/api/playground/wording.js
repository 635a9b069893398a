// Numbers and characters, spelled for people.

/** @param {number} value */
export const number = (value) => value.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * The length in code points, which is what the server and Python call characters.
 * @param {string} text
 */
export function characterCount(text) {
  let count = 0;
  for (const _ of text) count += 1;
  return count;
}

/**
 * @param {number} code
 * @param {number} [digits]
 */
export const hex = (code, digits = 4) => code.toString(16).padStart(digits, "0");

/**
 * The start of a text, without half a surrogate pair at its end.
 * @param {string} text
 * @param {number} length
 */
export const head = (text, length) => text.slice(0, length).replace(/\p{Surrogate}$/u, "");
