// Runs one task at a time, so that a late answer cannot overwrite a newer one.

let running = new AbortController();

/**
 * Aborts the task before, and starts this one after a delay unless a third has come by then.
 * @param {(signal: AbortSignal) => Promise<void>} task
 * @param {(error: unknown) => void} onError Not called for a task that was aborted.
 * @param {number} delayMs
 */
export function runLatest(task, onError, delayMs) {
  running.abort();
  running = new AbortController();
  const { signal } = running;
  setTimeout(async () => {
    try {
      if (!signal.aborted) await task(signal);
    } catch (error) {
      if (!signal.aborted) onError(error);
    }
  }, delayMs);
}
