const ALLOWED = [
  /^(package\.json|README\.md|LICENSE)$/,
  /^dist\/.+\.(js|d\.ts)$/,
  /^dist\/pages\/[^/]+\.css$/,
  /^dist\/(cli\/|pages\/)?THIRD-PARTY-LICENSES\.txt$/,
  /^schema\/[^/]+\.schema\.json$/,
  /^examples\/.+\.(json|yaml|md)$/,
];

/** What users rely on, though the manifest names it by a pattern or not at all. */
const PROMISED = [
  "README.md",
  "LICENSE",
  "dist/THIRD-PARTY-LICENSES.txt",
  "dist/cli/THIRD-PARTY-LICENSES.txt",
  "examples/customer-support.scenario.v1.json",
];

function targetsOf(entry) {
  return typeof entry === "string" ? [entry.replace(/^\.\//, "")] : Object.values(entry).flatMap(targetsOf);
}

/** What a tarball holds and should not, and what it should and does not. */
export function packedFileProblems(files, { exports, bin }) {
  const needed = [...PROMISED, ...targetsOf(exports), ...targetsOf(bin)].filter((path) => !path.includes("*"));
  return [
    ...needed.filter((path) => !files.includes(path)).map((path) => `${path} is not packed`),
    ...files.filter((path) => !ALLOWED.some((form) => form.test(path))).map((path) => `${path} should not be packed`),
  ];
}

/** The export map's modules, such as `.` and `./operators`. */
export function codeSubpaths({ exports }) {
  return Object.keys(exports).filter((subpath) => exports[subpath].types);
}
