// Shows the request as code, and copies it.

import { hasKey, serverUrl } from "./api.js";
import { copyText } from "./clipboard.js";
import { byId, chosen, say } from "./dom.js";
import { readQuery } from "./form.js";
import { asCurl, asPython, KEY_VARIABLE } from "./snippets.js";
import { head } from "./wording.js";

/** @import {Query} from "./form.js" */

const LONGEST_SHOWN = 2000;

const copyButton = byId("copy", HTMLButtonElement);

let isRefused = false;

/** @param {Query} query */
function snippet(query) {
  const write = chosen("language") === "curl" ? asCurl : asPython;
  return write(serverUrl, query, hasKey());
}

/**
 * Without the text that would not be shown, which may be megabytes.
 * @param {Query} query
 * @returns {Query}
 */
function shortened({ input, ...rest }) {
  /** @param {string} text */
  const start = (text) => head(text, LONGEST_SHOWN);
  if ("text" in input) return { ...rest, input: { ...input, text: start(input.text) } };
  const conversation = input.conversation.map((it) => ({ ...it, content: start(it.content) }));
  return { ...rest, input: { ...input, conversation } };
}

/**
 * Offers no request that is known to fail.
 * @param {boolean} [refused] Whether the server refuses it. Its last word holds until the next.
 */
export function showRequest(refused = isRefused) {
  isRefused = refused;
  const query = readQuery();
  const whyNot = query.lengthProblem || (isRefused ? "The server refuses this one." : "");
  const code = whyNot ? "" : snippet(shortened(query));
  const isLong = code.length > LONGEST_SHOWN;
  const notes = [
    isLong ? "This is only the start; Copy takes all of it." : "",
    hasKey() ? `Put your key in ${KEY_VARIABLE} before you run it.` : "",
  ];
  say("snippet", isLong ? `${head(code, LONGEST_SHOWN)}…` : code);
  say("snippet-note", whyNot ? `There is no request to copy. ${whyNot}` : notes.join(" ").trim());
  byId("snippet").hidden = copyButton.disabled = whyNot !== "";
}

byId("language").addEventListener("change", () => showRequest());
byId("workbench").addEventListener("input", () => say("copied", ""));
copyButton.addEventListener("click", async () => {
  say("copied", "");
  const isCopied = await copyText(snippet(readQuery()), byId("snippet"));
  say("copied", isCopied ? "Copied" : "The browser refused to copy");
});
