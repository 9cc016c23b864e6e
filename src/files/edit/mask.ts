import { valueAt } from "../../common";
import { REDACTED, redactFactory } from "../../model";
import { type Format, parseDocument } from "../document";
import { FACTORY_TEXT } from "../text-fields";
import { type TextNode, textTree } from "./text-tree";

/** The scalars under `node` that `shown`, its redacted value, hides or lacks. */
function* secretsIn(node: TextNode, shown: unknown): Generator<TextNode> {
  if (node.resolve) yield* secretsIn(node.resolve(), shown);
  if (node.kind === "scalar" && (shown === undefined || shown === REDACTED)) yield node;
  for (const { key, node: inner } of node.entries) {
    if (key !== "<<") yield* secretsIn(inner, valueAt(shown, [key]));
    else
      for (const merged of inner.kind === "list" ? inner.entries : [{ node: inner }])
        yield* secretsIn(merged.node, shown);
  }
}

/** A Factory's text with `[redacted]` on each line of each secret. They are found by place, so no quoting hides one. */
export async function withoutSecrets(file: string, text: string, format: Format): Promise<string> {
  const { value } = await parseDocument(file, text.replace(/\r\n?/g, "\n"), format, FACTORY_TEXT);
  const ends = new Map(
    [...secretsIn(textTree(text, format), redactFactory(value))].map(({ start, end }) => [start, end]),
  );
  let masked = text;
  for (const [start, end] of [...ends].sort(([a], [b]) => b - a)) {
    masked = masked.slice(0, start) + masked.slice(start, end).replace(/\S[^\r\n]*/g, REDACTED) + masked.slice(end);
  }
  return masked;
}
