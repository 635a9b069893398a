// What the page says about the server, at the top of the screen.

import { byId, say } from "./dom.js";

const PATIENCE_MS = 3000;

let slowTimer = 0;
/** Since the last answer. Each key that is typed starts a new request, but not a new wait. */
let waitedMs = 0;

/**
 * Ends the wait for an answer. Whatever is not given is taken off the page.
 * @param {object} notices
 * @param {string} [notices.waiting] Something that will pass by itself.
 * @param {string} [notices.problem] Something that the user may try again.
 * @param {boolean} [notices.needsKey] The way out of the problem is a key.
 */
export function showNotices({ waiting = "", problem = "", needsKey = false }) {
  clearTimeout(slowTimer);
  slowTimer = waitedMs = 0;
  say("waiting", waiting);
  byId("problem").hidden = problem === "";
  say("problem-text", problem);
  byId("retry").hidden = needsKey;
  byId("go-to-key").hidden = !needsKey;
}

/**
 * Says so if the answer is long in coming. The request goes on, as it may only be a large one.
 * @param {AbortSignal} signal Of the request that starts now.
 */
export function noticeSilence(signal) {
  const start = performance.now();
  const problem = "The server is not answering. Still waiting…";
  slowTimer = setTimeout(() => showNotices({ problem }), PATIENCE_MS - waitedMs);
  signal.addEventListener("abort", () => {
    if (slowTimer) waitedMs += performance.now() - start;
    clearTimeout(slowTimer);
  });
}

// A phone's keyboard pushes the top of the window off the screen.
for (const type of ["resize", "scroll"]) {
  visualViewport?.addEventListener(type, () => {
    byId("notices").style.setProperty("--hidden-above", `${visualViewport?.offsetTop}px`);
  });
}
