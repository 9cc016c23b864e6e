import type { Settings } from "../../analysis";

/** What is varied, each with its value at this point. */
export function settingsOf({ args = {}, load, speeds = {}, capacities = {} }: Partial<Settings>): [string, string][] {
  return [
    ...Object.entries(args),
    ...(load === undefined ? [] : [["load", `${load}x`] as [string, string]]),
    ...Object.entries(speeds).map(([name, speed]): [string, string] => [`${name} speed`, `${speed}x`]),
    ...Object.entries(capacities).map(([pool, capacity]): [string, string] => [pool, String(capacity)]),
  ];
}

export function settingsText(settings: Partial<Settings>): string {
  return settingsOf(settings)
    .map(([name, value]) => `${name}=${value}`)
    .join(", ");
}

/** Such as ` at agents=2`; nothing if nothing is varied. */
export function placeText(settings: Partial<Settings>): string {
  const text = settingsText(settings);
  return text && ` at ${text}`;
}
