import type { FactoryDefinition } from "./factory/definition";

/** The echoed fields, in which the first release kept an unquoted YAML number or flag as such. Today it is text. */
const ECHOED = /^(env|auth|metadata|args|description|body|command)$/;
const PLAIN_SCALAR = /^(true|false|[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|0x[\da-f]+|0o[0-7]+)$/i;
/** With more such values, only all of them unquoted is tried. */
const MOST_MIXED = 8;

function unquoted(json: unknown, isUnquoted: () => boolean, isEchoed = false): unknown {
  if (typeof json === "string" && isEchoed && PLAIN_SCALAR.test(json) && isUnquoted()) {
    return /^[tf]/i.test(json) ? /^t/i.test(json) : Number(json);
  }
  if (typeof json !== "object" || json === null) return json;
  if (Array.isArray(json)) return json.map((item) => unquoted(item, isUnquoted, isEchoed));
  return Object.fromEntries(
    Object.entries(json).map(([key, value]) => [key, unquoted(value, isUnquoted, isEchoed || ECHOED.test(key))]),
  );
}

/** What the first release may have read from the file of this Factory. Which values had quotes is no longer known. */
export function* earlierReadings(factory: FactoryDefinition): Generator<FactoryDefinition> {
  let count = 0;
  const all = unquoted(factory, () => ++count > 0);
  if (count > 0) yield all as FactoryDefinition;
  for (let mix = 1; count <= MOST_MIXED && mix < 2 ** count - 1; mix++) {
    let position = 0;
    yield unquoted(factory, () => ((mix >> position++) & 1) === 1) as FactoryDefinition;
  }
}
