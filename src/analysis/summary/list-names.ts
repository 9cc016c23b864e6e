const MOST_LISTED = 8;

/** `a, b and c`, or `a, b, ... and 12 more`. */
export function listNames(names: readonly string[], conjunction = "and", most = MOST_LISTED): string {
  const shown = names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} more`] : [...names];
  const last = shown.pop() ?? "";
  return shown.length > 0 ? `${shown.join(", ")} ${conjunction} ${last}` : last;
}
