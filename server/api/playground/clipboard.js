// Copying, also where the page is not a secure context and so has no navigator.clipboard.

/**
 * Call it while handling a click or a key.
 * @param {string} text
 * @param {HTMLElement} source What shows the text. Safari copies only while something is selected.
 * @returns {Promise<boolean>} Whether the browser allowed it.
 */
export async function copyText(text, source) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyByCommand(text, source);
  }
}

/**
 * @param {string} text
 * @param {HTMLElement} source
 */
function copyByCommand(text, source) {
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  getSelection()?.selectAllChildren(source);
  const isCopied = document.execCommand("copy");
  getSelection()?.removeAllRanges();
  document.removeEventListener("copy", supply);
  return isCopied;
}
