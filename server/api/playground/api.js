// Requests to the server that served this page.

/**
 * @typedef {object} Model What `GET /models` says of one.
 * @property {string} name
 * @property {string} family
 * @property {number} vocabulary_size
 * @property {number | null} model_max_length
 * @property {Record<string, any>} defaults Fields of `POST /tokenize`.
 * @property {Record<string, {id: number, content: string}>} named_tokens
 * @property {{id: number, content: string}[]} special_tokens
 * @property {number[]} control_token_ids
 * @property {{default: boolean}} chat_templates
 */

const root = new URL("..", import.meta.url);

/** The server's address with a proxy's path prefix, and no slash at the end. */
export const serverUrl = root.origin + root.pathname.slice(0, -1);

let authorization = "";

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if no answer came.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {string} key */
export function useKey(key) {
  // A header is bytes, which fetch takes as one character each.
  authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}`;
}

export const hasKey = () => authorization !== "";

/**
 * The JSON answer to a GET or, with a body, a POST. Once `signal` is aborted it only ever throws.
 * @param {string} route
 * @param {AbortSignal} signal
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function ask(route, signal, body) {
  const response = await fetch(serverUrl + route, {
    method: body ? "POST" : "GET",
    headers: {
      ...(body && { "Content-Type": "application/json" }),
      ...(hasKey() && { Authorization: authorization }),
    },
    body: body && JSON.stringify(body),
    signal,
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  signal.throwIfAborted();

  if (!response) throw new ApiError("The server cannot be reached.", 0);
  if (response.ok && answer) return answer;
  // A proxy in between has error pages of its own.
  const unexpected = `The answer is not one of tokserve's (HTTP ${response.status}).`;
  throw new ApiError(answer?.error?.message ?? unexpected, response.status);
}
