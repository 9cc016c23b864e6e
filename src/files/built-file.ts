import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** A path under dist/. Found by the package's own name, since this code runs from src/, dist/ and dist/cli/. */
export function builtFile(...segments: string[]): string {
  const manifest = createRequire(import.meta.url).resolve("factory-emulator/package.json");
  return join(dirname(manifest), "dist", ...segments);
}
