/** `12,345`. `Intl` is avoided: it is slow to load, and output should not change with the locale. */
export function countText(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}
