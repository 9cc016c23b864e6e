/** What JSON leaves raw, though a terminal acts on it: DEL, C1, line separators and the bidirectional controls. */
const BEYOND_C0 = "\\u007f-\\u009f\\u061c\\u200e\\u200f\\u2028-\\u202e\\u2066-\\u2069";
const UNSAFE_IN_JSON = new RegExp(`[${BEYOND_C0}]`, "g");
const UNSAFE = new RegExp(`[\\u0000-\\u001f${BEYOND_C0}]`, "g");

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** One line, with each control character written out as `\u001b`. */
export function safeText(text: string): string {
  return text.replace(UNSAFE, escaped);
}

/** The same for a message whose line breaks are ours. */
export function safeLines(text: string): string {
  return text.split("\n").map(safeText).join("\n");
}

/** JSON text that is safe to show and still parses to the same value. */
export function safeJson(json: string): string {
  return json.replace(UNSAFE_IN_JSON, escaped);
}
