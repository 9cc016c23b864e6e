// Which folder may import which, who may touch Node, and what must stay deterministic.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, posix, sep } from "node:path";
import ts from "typescript";

/** Lowest first. A layer imports only itself and those before it. */
const LAYERS = [
  "schema",
  "fixtures",
  "src/common",
  "src/factory",
  "src/scenario",
  "src/events",
  "schedulers",
  "operators",
  "src/kernel",
  "src/sinks",
  "src/session",
  "src/references",
  "src/state",
  "src/analysis",
  "src/testing",
  "src/index",
  "src/node",
  "src/dashboard",
];
const SOURCE_FOLDERS = new Set(LAYERS.map((layer) => layer.split("/")[0]));
const BROWSER_ENTRIES = ["src", "operators", "schedulers", "src/state", "src/analysis"];
/** Every other layer feeds the events, which must be the same bytes on every run. */
const MAY_READ_CLOCKS = new Set(["schedulers", "src/state", "src/node", "src/dashboard"]);

const NODE_GLOBALS = new Set(["process", "Buffer", "require", "global", "__dirname", "__filename", "setImmediate"]);
const CLOCKS_AND_CHANCE =
  /^(Date\.now|Date\(\)|Math\.random|performance|crypto|setTimeout|setInterval|requestAnimationFrame|requestIdleCallback)(\.|$)/;

function layerOf(path) {
  return LAYERS.find((layer) => path === layer || path.startsWith(`${layer}/`) || path.startsWith(`${layer}.`));
}

function importProblem(file, specifier) {
  const layer = layerOf(file);
  if (isBuiltin(specifier)) return layer === "src/node" ? undefined : "only src/node may import Node's modules";
  if (/^factory-emulator(\/|$)/.test(specifier)) return "import the package's own files by relative path";
  if (!specifier.startsWith(".")) return undefined;

  const target = posix.join(posix.dirname(file), specifier).replace(/(\/index(\.[jt]s)?|\/)$/, "");
  const targetLayer = target === "src" ? "src/index" : layerOf(target);
  if (targetLayer === layer) return undefined;
  if (targetLayer === "src/testing") return "the test kit is for users' tests alone";
  if (layer === "src/dashboard") {
    return BROWSER_ENTRIES.includes(target) ? undefined : "the dashboard imports public browser entries only";
  }
  if (target === "package.json") return undefined;
  if (targetLayer === undefined) return "that file is in no layer";
  return LAYERS.indexOf(targetLayer) < LAYERS.indexOf(layer) ? undefined : `${layer} may not import ${targetLayer}`;
}

/** A global as it is used: `setTimeout`, `Math.random`, or `Date()` where Date gives the present time. */
function usageOf(node) {
  const { parent } = node;
  const member = ts.isPropertyAccessExpression(parent) && parent.expression === node ? parent.name.text : undefined;
  const name = ts.isPropertyAccessExpression(node) ? node.name.text : node.text;
  if (name === "globalThis" && member) return usageOf(parent);
  const isBareCall = ts.isCallExpression(parent) || (ts.isNewExpression(parent) && !parent.arguments?.length);
  if (name === "Date" && isBareCall && parent.expression === node) return "Date()";
  return member ? `${name}.${member}` : name;
}

/** With no library loaded, a name that nothing in the file declares is a global. */
function globalsIn(source, checker) {
  const found = [];
  const visit = (node) => {
    if (ts.isTypeNode(node) || ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return;
    const isLabel = node.parent?.name === node || node.parent?.propertyName === node;
    if (ts.isIdentifier(node) && !isLabel && !checker.getSymbolAtLocation(node)?.declarations?.length) found.push(node);
    ts.forEachChild(node, visit);
  };
  visit(source);
  return found;
}

function globalProblem(layer, usage) {
  if (layer !== "src/node" && NODE_GLOBALS.has(usage.split(".")[0])) return "only src/node may use Node's globals";
  if (!MAY_READ_CLOCKS.has(layer) && CLOCKS_AND_CHANCE.test(usage)) {
    return `${layer} takes time from the scheduler and chance from the seed`;
  }
  return undefined;
}

function fileProblems(file, source, checker) {
  if (layerOf(file) === undefined) return [`${file}: in no layer; add its folder to LAYERS`];
  const report = (position, subject, problem) =>
    problem ? [`${file}:${source.getLineAndCharacterOfPosition(position).line + 1}: ${subject}: ${problem}`] : [];
  const { importedFiles } = ts.preProcessFile(source.text, true, true);
  return [
    ...importedFiles.flatMap(({ fileName, pos }) => report(pos, fileName, importProblem(file, fileName))),
    ...globalsIn(source, checker).flatMap((node) =>
      report(node.getStart(source), usageOf(node), globalProblem(layerOf(file), usageOf(node))),
    ),
  ];
}

/** Every breach among `sources`, a Map from a path under the repository's root to its text. */
export function boundaryProblems(sources) {
  const options = { noLib: true, noResolve: true, types: [], jsx: ts.JsxEmit.Preserve };
  const program = ts.createProgram([...sources.keys()], options, {
    ...ts.createCompilerHost(options),
    getSourceFile: (file) => ts.createSourceFile(file, sources.get(file), ts.ScriptTarget.Latest, true),
  });
  return [...sources.keys()].flatMap((file) =>
    fileProblems(file, program.getSourceFile(file), program.getTypeChecker()),
  );
}

export function readSources(root) {
  const files = [...SOURCE_FOLDERS]
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)))
    .filter((file) => /\.[cm]?tsx?$/.test(file));
  return new Map(files.map((file) => [file.replaceAll(sep, "/"), readFileSync(join(root, file), "utf8")]));
}
