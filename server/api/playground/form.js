// The controls, read as one request.

import { readMessages } from "./chat_editor.js";
import { byId, chosen, say } from "./dom.js";
import { isEdited } from "./draft.js";
import { offerChatsFor } from "./examples.js";
import { counted, number } from "./wording.js";

/** @import {Model} from "./api.js" */
/** @import {Message} from "./chat_editor.js" */

/**
 * @typedef {object} Query `input` and `truncation` are fields of `POST /tokenize`, without those
 *   that would only repeat the model's defaults.
 * @property {Model} model
 * @property {{text: string, add_special_tokens?: boolean}
 *   | {conversation: Message[], add_generation_prompt: boolean, parse_control_tokens?: boolean}
 *   } input
 * @property {{truncation?: boolean, max_length?: number, truncation_side?: string}} truncation
 * @property {Record<string, boolean>} resets Fields that undo the operator's defaults, where those
 *   would not make one text into one row of its own tokens.
 * @property {number | null} limit The max length that was typed, else the model's.
 * @property {string} side
 * @property {string} lengthProblem What is wrong with the max length that was typed, if anything.
 */

const RESHAPING_FIELDS = ["is_split_into_words", "padding", "return_overflowing_tokens"];

const modelField = byId("model", HTMLSelectElement);
const lengthField = byId("max-length", HTMLInputElement);
const sideField = byId("side", HTMLSelectElement);
const specialBox = byId("add-special", HTMLInputElement);
const controlBox = byId("parse-control", HTMLInputElement);

/** @type {Model[]} */
let models = [];

const currentModel = () => models[modelField.selectedIndex];

/** @param {Model} model */
function defaultsOf({ defaults, model_max_length }) {
  return {
    limit: defaults.max_length ?? model_max_length,
    side: defaults.truncation_side ?? "right",
    addSpecial: defaults.add_special_tokens ?? true,
    parseControl: defaults.parse_control_tokens ?? false,
  };
}

/**
 * Keeps the model that was chosen, if it is still served.
 * @param {Model[]} served
 */
export function offerModels(served) {
  const kept = served.findIndex(({ name }) => name === currentModel()?.name);
  models = served;
  modelField.replaceChildren(...models.map(({ name }) => new Option(name)));
  modelField.selectedIndex = Math.max(kept, 0);
  showModel();
}

export const hasModels = () => models.length > 0;

/** @returns {Query} */
export function readQuery() {
  const model = currentModel();
  const defaults = defaultsOf(model);
  const typed = lengthField.value.trim();
  // The page writes thousands with commas, so it reads them too.
  const isLength = /^[1-9](\d{0,8}|\d{0,2}(,\d{3}){1,2})$/.test(typed);
  const maxLength = isLength ? Number(typed.replaceAll(",", "")) : null;
  const limit = typed === "" ? defaults.limit : maxLength;
  const side = sideField.value;
  return {
    model,
    input: readInput(defaults),
    truncation: {
      ...(limit !== null && { truncation: true }),
      // The Python client would take the model's length, and not the operator's default.
      ...(limit !== null && (isLength || "max_length" in model.defaults) && { max_length: limit }),
      ...(limit !== null && side !== defaults.side && { truncation_side: side }),
    },
    resets: Object.fromEntries(
      RESHAPING_FIELDS.filter((name) => model.defaults[name]).map((name) => [name, false]),
    ),
    limit,
    side,
    lengthProblem:
      typed && !isLength ? "Max length must be a whole number from 1 to 999,999,999." : "",
  };
}

/** @param {ReturnType<typeof defaultsOf>} defaults */
function readInput(defaults) {
  if (chosen("mode") === "chat") {
    const parses = controlBox.checked;
    return {
      conversation: readMessages(),
      add_generation_prompt: byId("add-prompt", HTMLInputElement).checked,
      ...((parses || defaults.parseControl) && { parse_control_tokens: parses }),
    };
  }
  // The Python client adds them unless it is told not to, whatever the model's default.
  const goesWithoutSaying = specialBox.checked && defaults.addSpecial;
  return {
    // Half a surrogate pair has no UTF-8. Its replacement is as long, so offsets still hold.
    text: byId("text", HTMLTextAreaElement).value.toWellFormed(),
    ...(!goesWithoutSaying && { add_special_tokens: specialBox.checked }),
  };
}

function showModel() {
  const model = currentModel();
  const facts = [
    model.family,
    `vocabulary of ${number(model.vocabulary_size)}`,
    model.model_max_length === null
      ? "no limit"
      : `limit of ${counted(model.model_max_length, "token")}`,
  ];
  say("model-facts", facts.join(" · "));

  const { limit, side, addSpecial, parseControl } = defaultsOf(model);
  lengthField.placeholder = String(limit ?? "none");
  // An option follows the model only until the user sets it.
  if (!isEdited(sideField)) sideField.value = side;
  if (!isEdited(specialBox)) specialBox.checked = addSpecial;
  if (!isEdited(controlBox)) controlBox.checked = parseControl;
  offerChatsFor(model);
}

function showMode() {
  byId("text-pane").hidden = chosen("mode") !== "text";
  byId("chat-pane").hidden = chosen("mode") !== "chat";
}

modelField.addEventListener("input", showModel);
byId("mode").addEventListener("input", showMode);
