// A request as a curl command and as a Python program. Both take the key from the environment.

import { hex } from "./wording.js";

/** @import {Query} from "./form.js" */

export const KEY_VARIABLE = "TOKSERVE_API_KEY";

// What a terminal might act on, or an editor hide. JSON.stringify escapes only ASCII's controls.
const UNPRINTABLE = /(?![\n \u200d])[\p{C}\p{Z}]/gu;

/**
 * The body goes in a quoted here-document, in which the shell expands nothing, and which unlike an
 * argument may be of any length. No line of JSON can be the word that ends it.
 * @param {string} url
 * @param {Query} query
 * @param {boolean} needsKey
 */
export function asCurl(url, { model, input, truncation, resets }, needsKey) {
  const body = JSON.stringify({ model: model.name, ...input, ...truncation, ...resets }, null, 2);
  const escaped = body.replace(UNPRINTABLE, (character) =>
    character.replace(/[^]/g, (unit) => `\\u${hex(unit.charCodeAt(0))}`),
  );
  const words = [
    `curl '${url.replaceAll("'", "'\\''")}/tokenize'`,
    ...(needsKey ? [`-H "Authorization: Bearer $${KEY_VARIABLE}"`] : []),
    "-H 'Content-Type: application/json' --data-binary @- <<'JSON'",
  ];
  return `${words.join(" \\\n  ")}\n${escaped}\nJSON\n`;
}

/**
 * @param {string} url
 * @param {Query} query
 * @param {boolean} needsKey
 */
export function asPython(url, { model, input, truncation }, needsKey) {
  const connection = [literal(url), ...keywords({ model: model.name })];
  if (needsKey) connection.push(`api_key=os.environ["${KEY_VARIABLE}"]`);
  return [
    ...(needsKey ? ["import os", ""] : []),
    "from tokserve import RemoteTokenizer",
    "",
    call("tokenizer = RemoteTokenizer", connection),
    encoding(input, truncation),
    'print(encoding["input_ids"])',
    "",
  ].join("\n");
}

/**
 * @param {Query["input"]} input
 * @param {Query["truncation"]} truncation
 */
function encoding(input, truncation) {
  if ("text" in input) {
    const { text, ...options } = { ...input, ...truncation };
    return call("encoding = tokenizer", [literal(text), ...keywords(options)]);
  }
  // apply_chat_template would take the side for a variable of the template.
  const { conversation, truncation_side: side, ...options } = { ...input, ...truncation };
  return [
    ...(side ? [`tokenizer.truncation_side = ${literal(side)}`] : []),
    "messages = [",
    ...conversation.map(
      (it) => `    {"role": ${literal(it.role)}, "content": ${literal(it.content)}},`,
    ),
    "]",
    call("encoding = tokenizer.apply_chat_template", ["messages", ...keywords(options)]),
  ].join("\n");
}

/**
 * @param {string} callee
 * @param {string[]} given
 */
function call(callee, given) {
  const line = `${callee}(${given.join(", ")})`;
  return line.length <= 88 ? line : `${callee}(\n${given.map((it) => `    ${it},\n`).join("")})`;
}

/** @param {Record<string, string | number | boolean>} values */
function keywords(values) {
  return Object.entries(values).map(([name, value]) => `${name}=${literal(value)}`);
}

/** @param {string | number | boolean} value */
function literal(value) {
  if (typeof value === "boolean") return value ? "True" : "False";
  // JSON's escapes are Python's too, except that Python does not join surrogate pairs.
  return JSON.stringify(value).replace(UNPRINTABLE, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code)}`;
  });
}
