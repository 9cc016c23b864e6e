export const MIB = 1 << 20;

export const MAX_FILE_BYTES = 128 * MIB;

/** In characters. Reading YAML takes many times the time and memory of JSON. */
export const MAX_YAML_LENGTH = 4 * MIB;

/** Keys, values, punctuation and runs of space. It bounds the time and memory that dense YAML takes. */
export const MAX_YAML_TOKENS = 2_000_000;

/** What the aliases of one YAML document may add to it: one for each value, and one for each character of text. */
export const MAX_ALIAS_EXPANSION = 10_000_000;
