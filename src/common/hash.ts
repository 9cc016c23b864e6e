/** Combines two 32-bit values so that every input bit reaches every output bit. */
export function mix(seed: number, value: number): number {
  let hash = (Math.imul(seed ^ (seed >>> 15), 0x9e3779b1) + Math.imul(value, 0x85ebca77) + 0x165667b1) | 0;
  hash = Math.imul(hash ^ (hash >>> 16), 0x21f0aaad);
  hash = Math.imul(hash ^ (hash >>> 15), 0x735a2d97);
  return hash ^ (hash >>> 15);
}

function hashHalves(text: string): [number, number] {
  let low = 0x811c9dc5 | 0;
  let high = 0x27d4eb2f;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(((high << 5) | (high >>> 27)) ^ unit, 0x5bd1e995);
  }
  return [mix(low, high), mix(high, low + text.length)];
}

export function hashText(text: string): number {
  return hashHalves(text)[0];
}

/** 16 hex digits that tell JSON values apart; not proof against forgery. The value's keys must be sorted. */
export function contentHash(value: unknown): string {
  return hashHalves(JSON.stringify(value))
    .map((half) => (half >>> 0).toString(16).padStart(8, "0"))
    .join("");
}
