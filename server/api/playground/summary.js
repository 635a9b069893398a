// The count of tokens, and how it stands to the limit.

import { byId, say } from "./dom.js";
import { characterCount, counted, number } from "./wording.js";

/** @import {Query} from "./form.js" */
/** @import {Tokenized} from "./tokenize.js" */

/**
 * @param {Query} query
 * @param {Tokenized} result
 */
export function showSummary(query, result) {
  const count = result.ids.length;
  const characters = characterCount(result.text);
  const each = count && characters ? `, ${(characters / count).toFixed(1)} per token` : "";
  const whose = "conversation" in query.input ? "Prompt of " : "";
  say("count", counted(count, "token"));
  say("density", whose + counted(characters, "character") + each);

  const problem = query.lengthProblem || result.refusal;
  say("verdict", problem || verdict(query, result));
  byId("verdict").classList.toggle("bad", problem !== "");
  byId("max-length").ariaInvalid = String(problem !== "");
  byId("show-cut").hidden = result.cutCount === 0;

  const gauge = byId("gauge");
  const limit = problem ? null : query.limit;
  gauge.hidden = limit === null;
  if (limit === null) return;
  gauge.classList.toggle("over", count > limit);
  gauge.classList.toggle("left", query.side === "left");
  gauge.style.setProperty("--part", `${(100 * Math.min(count, limit)) / Math.max(count, limit)}%`);
}

/**
 * @param {Query} query
 * @param {Tokenized} result
 */
function verdict({ model, limit, side }, { ids, cutCount }) {
  if (limit === null) return "This model has no limit. Set a max length to see what it would cut.";
  const name = limit === model.model_max_length ? "the model’s limit" : "the max length";
  const bound = `${name} of ${number(limit)}`;
  if (cutCount === 0) return `Fits ${bound}, with ${number(limit - ids.length)} to spare.`;
  const end = side === "left" ? "start" : "end";
  return `Over ${bound}: truncation would cut ${counted(cutCount, "token")} from the ${end}.`;
}
