// Keeps what the page shows in step with its controls, and says why when it cannot.

import { ApiError, ask } from "./api.js";
import { byId, say } from "./dom.js";
import { keepDraft } from "./draft.js";
import { offerExamples } from "./examples.js";
import { hasModels, offerModels, readQuery } from "./form.js";
import { askForKey, closeKeyForm, onNewKey } from "./key_form.js";
import { runLatest } from "./latest.js";
import { noticeSilence, showNotices } from "./notices.js";
import { showRequest } from "./request_view.js";
import { showSummary } from "./summary.js";
import { showTokens, unpick } from "./token_view.js";
import { tokenize } from "./tokenize.js";

const SHORTEST_PAUSE_MS = 80;
const LONGEST_PAUSE_MS = 500;
const CHARACTERS_PER_MS = 500;
const RETRY_MS = 1000;

// After a failure the server may be another one, with other models.
let areModelsKnown = false;
// The answer for a long text takes a while to read, which should not fall between two keys.
let typingPauseMs = SHORTEST_PAUSE_MS;

/** @param {number} delayMs */
function refresh(delayMs) {
  byId("output").ariaBusy = "true";
  runLatest(update, showFailure, delayMs);
}

/** @param {AbortSignal} signal */
async function update(signal) {
  noticeSilence(signal);
  if (!areModelsKnown) await learnModels(signal);
  const query = readQuery();
  if ("conversation" in query.input && !query.model.chat_templates.default) {
    const why = `${query.model.name} has no usable chat template. Choose another model, or Text.`;
    return settle({ instead: why, isRefused: true });
  }
  const result = await tokenize(query, signal);
  const pauseMs = SHORTEST_PAUSE_MS + result.text.length / CHARACTERS_PER_MS;
  typingPauseMs = Math.min(pauseMs, LONGEST_PAUSE_MS);
  // Before the tokens, since a view that is hidden cannot be scrolled.
  settle({ isRefused: result.refusal !== "" });
  showSummary(query, result);
  showTokens(result);
}

/** @param {AbortSignal} signal */
async function learnModels(signal) {
  const isFirstTime = !hasModels();
  offerModels((await ask("/models", signal)).models);
  areModelsKnown = true;
  if (isFirstTime) keepDraft();
  showRequest();
  byId("workbench").hidden = false;
  closeKeyForm();
  // If that changed the input, another update is on its way.
  signal.throwIfAborted();
}

/** @param {unknown} error */
function showFailure(error) {
  const status = error instanceof ApiError ? error.status : 0;
  const message = error instanceof Error ? error.message : String(error);
  if (status === 400 || status === 413) {
    return settle({ instead: `The server refused this input: ${message}`, isRefused: true });
  }
  areModelsKnown = false;
  if (status === 401) {
    const problem = askForKey() ? "" : "The server asks for a new API key.";
    settle({ instead: "Waiting for the API key." }, { problem, needsKey: true });
  } else if (status === 503) {
    const waiting = `Not ready: ${message}. Trying again…`;
    settle({ instead: "Waiting for the server." }, { waiting });
    refresh(RETRY_MS);
  } else {
    settle({ instead: "No tokens to show." }, { problem: message });
  }
}

/**
 * Ends an update. Whatever is not given is taken off the page.
 * @param {object} outcome
 * @param {string} [outcome.instead] Stands in place of the tokens.
 * @param {boolean} [outcome.isRefused] The request is at fault, so it is not worth copying.
 * @param {Parameters<typeof showNotices>[0]} [notices]
 */
function settle({ instead = "", isRefused = false }, notices = {}) {
  say("no-result", instead);
  byId("result").hidden = byId("fit").hidden = instead !== "";
  showNotices(notices);
  if (hasModels()) showRequest(isRefused);
  unpick();
  byId("output").ariaBusy = "false";
}

offerExamples();
for (const id of ["input", "truncation"]) {
  byId(id).addEventListener("input", () => {
    showRequest();
    refresh(typingPauseMs);
  });
}
byId("retry").addEventListener("click", () => {
  showNotices({});
  refresh(0);
});
onNewKey(() => refresh(0));
refresh(0);
