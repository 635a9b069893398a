// Shows the request as code, and copies it.

import { hasKey, serverUrl } from "./api.js";
import { copyText } from "./clipboard.js";
import { byId, chosen, say } from "./dom.js";
import { readQuery } from "./form.js";
import { asCurl, asPython, KEY_VARIABLE } from "./snippets.js";
import { head } from "./wording.js";

const LONGEST_SHOWN = 2000;

function snippet() {
  const write = chosen("language") === "curl" ? asCurl : asPython;
  return write(serverUrl, readQuery(), hasKey());
}

export function showRequest() {
  const code = snippet();
  const isLong = code.length > LONGEST_SHOWN;
  const notes = [
    isLong ? "This is only the start; Copy takes all of it." : "",
    hasKey() ? `Put your key in ${KEY_VARIABLE} before you run it.` : "",
  ];
  say("snippet", isLong ? `${head(code, LONGEST_SHOWN)}…` : code);
  say("snippet-note", notes.join(" ").trim());
  say("copied", "");
}

byId("language").addEventListener("change", showRequest);
byId("copy").addEventListener("click", async () => {
  say("copied", "");
  const isCopied = await copyText(snippet(), byId("snippet"));
  say("copied", isCopied ? "Copied" : "The browser refused to copy");
});
