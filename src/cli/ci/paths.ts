import { isAbsolute, relative, resolve, sep } from "node:path";

/** CI services want paths from the repository's root, with slashes. A file outside that keeps its whole path. */
export function repositoryPath(file: string): string {
  const within = relative(process.env.GITHUB_WORKSPACE || ".", file);
  const isOutside = within.split(sep)[0] === ".." || isAbsolute(within);
  const path = isOutside ? relative(".", file) : within;
  return (path.split(sep)[0] === ".." ? resolve(file) : path).replaceAll(sep, "/");
}
