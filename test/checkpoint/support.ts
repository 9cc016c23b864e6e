import { from } from "rxjs";
import { emulate, FactoryEmulatorConfigurationError } from "../../src";
import { contentHash } from "../../src/common/hash";
import { sortKeys } from "../../src/common/json";

export const viaText = (value) => JSON.parse(JSON.stringify(value));

export const optionsOf = ({ factory, scenario, commands }) => ({ factory, scenario, commands$: from(commands) });

/** A copy with `edit` applied, and a checksum that hides it. */
export function edited(checkpoint, edit) {
  const { checksum: _, ...body } = viaText(checkpoint);
  edit(body);
  const sorted = sortKeys(viaText(body));
  return { ...sorted, checksum: contentHash(sorted) };
}

/** Why `emulate` refuses its options; empty if it takes them. */
export function refusalsOf(options) {
  try {
    emulate(options);
    return [];
  } catch (error) {
    if (error instanceof FactoryEmulatorConfigurationError) return error.diagnostics;
    throw error;
  }
}
