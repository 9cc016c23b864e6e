import { resolve } from "node:path";
import { build } from "esbuild";

/**
 * An esbuild plugin that gives `import text from "./a.css?raw"` that sheet, with all that it imports. With `isLeftOut`
 * the text is empty, for a page that has the sheet among its own styles.
 */
export function cssAsText({ isLeftOut = false } = {}) {
  return {
    name: "css-as-text",
    setup({ onResolve, onLoad }) {
      const namespace = "css-as-text";
      onResolve({ filter: /\.css\?raw$/ }, ({ path, resolveDir }) => ({ path, namespace, pluginData: resolveDir }));
      onLoad({ filter: /./, namespace }, async ({ path, pluginData: folder }) => {
        if (isLeftOut) return { contents: "", loader: "text" };
        const entryPoints = [resolve(folder, path.replace("?raw", ""))];
        const { outputFiles } = await build({ entryPoints, bundle: true, minify: true, write: false });
        return { contents: outputFiles[0].text, loader: "text" };
      });
    },
  };
}
