// Bundles each page's script and styles into dist/pages, from where src/files/report/page.ts inlines them.
import { existsSync } from "node:fs";
import { build } from "esbuild";
import { bundledLicences } from "./bundled-licences.mjs";
import { cssAsText } from "./css-as-text.mjs";

const PAGES = {
  dashboard: "src/dashboard/main.tsx",
  check: "src/dashboard/check/main.tsx",
  sweep: "src/dashboard/sweep/main.tsx",
};

export function buildPages() {
  return build({
    entryPoints: Object.fromEntries(Object.entries(PAGES).filter(([, entry]) => existsSync(entry))),
    outdir: "dist/pages",
    bundle: true,
    minify: true,
    format: "iife",
    target: "es2022",
    define: { "process.env.NODE_ENV": '"production"' },
    // Every page carries the full licence texts instead.
    legalComments: "none",
    plugins: [cssAsText({ isLeftOut: true }), bundledLicences("dist/pages/THIRD-PARTY-LICENSES.txt")],
  });
}
