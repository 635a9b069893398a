// Keeps what the page shows in step with its controls, and says why when it cannot.

import { ApiError, ask } from "./api.js";
import { byId, say } from "./dom.js";
import { offerExamples } from "./examples.js";
import { offerModels, readQuery } from "./form.js";
import { askForKey, closeKeyForm, onNewKey } from "./key_form.js";
import { runLatest } from "./latest.js";
import { showRequest } from "./request_view.js";
import { showSummary } from "./summary.js";
import { showTokens, unpick } from "./token_view.js";
import { tokenize } from "./tokenize.js";

const TYPING_PAUSE_MS = 80;
const RETRY_MS = 1000;

// After a failure the server may be another one, with other models.
let areModelsKnown = false;

/** @param {number} delayMs */
function refresh(delayMs) {
  byId("output").ariaBusy = "true";
  runLatest(update, showFailure, delayMs);
}

/** @param {AbortSignal} signal */
async function update(signal) {
  if (!areModelsKnown) {
    offerModels((await ask("/models", signal)).models);
    areModelsKnown = true;
    byId("workbench").hidden = false;
    closeKeyForm();
  }
  const query = readQuery();
  showRequest();
  if ("conversation" in query.input && !query.model.chat_templates.default) {
    const why = `${query.model.name} has no usable chat template. Choose another model, or Text.`;
    return settle({ instead: why });
  }
  const result = await tokenize(query, signal);
  showSummary(query, result);
  showTokens(result);
  settle({});
}

/** @param {unknown} error */
function showFailure(error) {
  const status = error instanceof ApiError ? error.status : 0;
  const message = error instanceof Error ? error.message : String(error);
  if (status === 400 || status === 413) {
    return settle({ instead: `The server refused this input: ${message}` });
  }
  areModelsKnown = false;
  if (status === 401) {
    settle({ instead: "Waiting for the API key." });
    askForKey();
  } else if (status === 503) {
    settle({ instead: "Waiting for the server.", waiting: `Not ready: ${message}. Trying again…` });
    refresh(RETRY_MS);
  } else {
    settle({ instead: "No tokens to show.", problem: message });
  }
}

/**
 * Ends an update. Whatever is not given is taken off the page.
 * @param {object} outcome
 * @param {string} [outcome.instead] Stands in place of the tokens.
 * @param {string} [outcome.waiting] Something that will pass by itself.
 * @param {string} [outcome.problem] Something that the user may try again.
 */
function settle({ instead = "", waiting = "", problem = "" }) {
  say("no-result", instead);
  byId("result").hidden = instead !== "";
  say("waiting", waiting);
  byId("problem").hidden = problem === "";
  say("problem-text", problem);
  unpick();
  byId("output").ariaBusy = "false";
}

offerExamples();
for (const id of ["input", "truncation"]) {
  byId(id).addEventListener("input", () => refresh(TYPING_PAUSE_MS));
}
byId("retry").addEventListener("click", () => refresh(0));
onNewKey(() => refresh(0));
refresh(0);
