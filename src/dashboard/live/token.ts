const PREFIX = "#token=";

/** The token is in the fragment, which a browser sends to nobody. All after the `=` is the token, even an `&`. */
export function tokenIn(fragment: string): string | undefined {
  if (!fragment.startsWith(PREFIX)) return undefined;
  const written = fragment.slice(PREFIX.length);
  try {
    return decodeURIComponent(written) || undefined;
  } catch {
    // It was pasted as it is, and holds a `%`.
    return written;
  }
}

export function fragmentOf(token: string): string {
  return PREFIX + encodeURIComponent(token);
}
