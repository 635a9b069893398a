// Asks the server for all the tokens of a request, and for those that its truncation keeps.

import { ApiError, ask } from "./api.js";

/** @import {Query} from "./form.js" */

/**
 * @typedef {object} Tokenized The lists have an entry for each token, cut ones included.
 * @property {string} text The input, or the prompt that a chat template made of it.
 * @property {number[]} ids
 * @property {string[]} spellings As in the vocabulary.
 * @property {[number, number][]} spans In UTF-16 units of `text`.
 * @property {(index: number) => boolean} isAdded By the post-processor, so that it has no span.
 * @property {(index: number) => boolean} isSpecial
 * @property {(index: number) => boolean} isControl
 * @property {(index: number) => boolean} isUnknown
 * @property {(index: number) => boolean} isCut
 * @property {number} cutCount
 * @property {number} cutEdge The cut token that is next to those that stay.
 * @property {string} refusal Why the server will not truncate so, if it will not.
 */

const WANTED_KEYS = {
  return_attention_mask: false,
  return_token_type_ids: false,
  return_sequence_ids: true,
};

/**
 * @param {Query} query
 * @param {AbortSignal} signal
 * @returns {Promise<Tokenized>}
 */
export async function tokenize({ model, input, truncation, resets, limit, side }, signal) {
  const body = { model: model.name, ...input, ...resets, ...WANTED_KEYS };
  const whole = await ask("/tokenize", signal, {
    ...body,
    truncation: false,
    return_tokens: true,
    return_offsets_mapping: true,
    offset_unit: "utf16",
    ...("conversation" in input && { return_text: true }),
  });

  let kept = whole;
  let refusal = "";
  // The server may refuse a max length even where the text fits it.
  if (limit !== null && (whole.input_ids.length > limit || "max_length" in truncation)) {
    try {
      kept = await ask("/tokenize", signal, { ...body, ...truncation });
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 400)) throw error;
      refusal = error.message;
    }
  }

  // Truncation takes a run of the text's own tokens from one end, and spares the added ones.
  const cutCount = whole.input_ids.length - kept.input_ids.length;
  const firstCut =
    side === "left"
      ? whole.sequence_ids.indexOf(0)
      : whole.sequence_ids.lastIndexOf(0) + 1 - cutCount;
  const special = new Map(model.special_tokens.map(({ id, content }) => [id, content]));
  const control = new Set(model.control_token_ids);
  const text = "text" in input ? input.text : whole.text;
  /** @param {number} index */
  const isAdded = (index) => whole.sequence_ids[index] === null;
  /**
   * Many models name no unknown token. It is the special one that stands for other text.
   * @param {number} index
   */
  const isUnknown = (index) => {
    const content = special.get(whole.input_ids[index]);
    if (content === undefined || isAdded(index)) return false;
    return !text.slice(...whole.offset_mapping[index]).includes(content);
  };
  return {
    text,
    ids: whole.input_ids,
    spellings: whole.tokens,
    spans: whole.offset_mapping,
    isAdded,
    isSpecial: (index) => special.has(whole.input_ids[index]),
    isControl: (index) => control.has(whole.input_ids[index]) && !isUnknown(index),
    isUnknown,
    isCut: (index) => index >= firstCut && index < firstCut + cutCount,
    cutCount,
    cutEdge: side === "left" ? firstCut + cutCount - 1 : firstCut,
    refusal,
  };
}
