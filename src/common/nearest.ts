import { distance } from "fastest-levenshtein";
import { quote } from "./issue";

const LONGEST_COMPARED = 128;
const MOST_COMPARED = 2_000;
const MOST_LISTED = 8;
const SHORTEST_STEM = 6;

/** The known name that `typed` is most likely a typo of, if any is close. */
export function nearestName(typed: string, known: Iterable<string>): string | undefined {
  if (typed.length > LONGEST_COMPARED) return undefined;
  let best: string | undefined;
  let bestDistance = typed.length < 4 ? 2 : Math.max(3, Math.floor(typed.length / 4) + 1);
  let compared = 0;
  for (const name of known) {
    if (++compared > MOST_COMPARED) break;
    const edits = distance(typed.toLowerCase(), name.slice(0, LONGEST_COMPARED).toLowerCase());
    if (edits < bestDistance) [best, bestDistance] = [name, edits];
  }
  return best;
}

/** A known name that `typed` adds an ending to, as `workTypeName` does to `workType`, or the other way round. */
function sameStem(typed: string, known: readonly string[]): string | undefined {
  const extend = (long: string, stem: string): boolean => stem.length >= SHORTEST_STEM && long.startsWith(stem);
  const [only, other] = known.filter((name) => extend(name, typed) || extend(typed, name));
  return other === undefined ? only : undefined;
}

/** The end of a message about an unknown name: the nearest known one, or else the choices if they are few. */
export function suggestion(typed: unknown, known: Iterable<string>): string {
  const names: string[] = [];
  for (const name of known) if (names.push(name) >= MOST_COMPARED) break;
  const nearest = typeof typed === "string" ? (nearestName(typed, names) ?? sameStem(typed, names)) : undefined;
  const isLookalike = typeof typed === "string" && nearest !== typed && nearest?.normalize() === typed.normalize();
  if (isLookalike) return ` It looks like ${quote(nearest)}, but its accents are encoded differently. Copy that name.`;
  if (nearest !== undefined) return ` Did you mean ${quote(nearest)}?`;
  return names.length > 0 && names.length <= MOST_LISTED ? ` Use one of: ${names.map(quote).join(", ")}.` : "";
}
