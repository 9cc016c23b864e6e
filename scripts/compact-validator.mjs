// Ajv's standalone code spells everything out at each keyword, and would be a third of a browser bundle. This says the
// same with one list of errors and a few helpers, and adds to the error for an unknown key the keys `allowed` there.
import { runInNewContext } from "node:vm";

const HELPERS = `
const textLength = require("ajv/dist/runtime/ucs2length").default;
let found = [];
function report(instancePath, keyword, params) { found.push({ instancePath, keyword, params }); }
function reportType(path, type) { report(path, "type", { type }); }
function isRecord(data) { return data && typeof data == "object" && !Array.isArray(data); }
function checkText(data, path, most, least) {
  if (typeof data !== "string") reportType(path, "string");
  else if (data.length > most && textLength(data) > most) report(path, "maxLength", { limit: most });
  else if (least && data === "") report(path, "minLength", { limit: 1 });
}
function checkKeys(data, path, allowed) {
  for (const key in data) if (!allowed.includes(key)) report(path, "additionalProperties", { additionalProperty: key, allowed });
}
function checkPresent(data, path, key) { if (data[key] === undefined) report(path, "required", { missingProperty: key }); }
function validatorOf(check) {
  return function validate(data) {
    check(data, "");
    validate.errors = found.length > 0 ? found : null;
    found = [];
    return validate.errors === null;
  };
}
`;

/** A pattern in which `‹keyword›` stands for a report of it, and captures its path. */
const pattern = ({ raw }) =>
  new RegExp(raw[0].replace(/‹(\w+)›/g, String.raw`report\(([^;]*?),"$1",[^;]*\);`).replace(/\n\s*/g, ""), "g");

const ONE_LIST = [
  [/schemaPath:"[^"]*",|comparison: "[<>=]+", |let vErrors = null;let errors = 0;/g, ""],
  [/validate\d+\.errors = vErrors;return errors === 0;/g, ""],
  [/if\(vErrors === null\)\{vErrors = \[err\d+\];\}else \{vErrors\.push\(err\d+\);\}errors\+\+;/g, ""],
  [/const err\d+ = \{\};/g, "report();"],
  // That a `then` or an `else` failed adds nothing to what failed in it.
  [/const err\d+ = \{[^;]*keyword:"if"[^;]*;/g, ""],
  [
    /const err\d+ = \{instancePath(?::([^;{}]+?))?,keyword:("[^"]+"),params:([^;]*?)\};/g,
    (_, path = "instancePath", keyword, params) => `report(${path},${keyword},${params});`,
  ],
  [/\{instancePath="", parentData, parentDataProperty, rootData=data\}=\{\}/g, "instancePath"],
  [
    /if\(!\((validate\d+\([^;{}]+), \{instancePath(?::([^{}]+?))?,parentData[^{}]*\}\)\)\)\{[^{}]*\}/g,
    (_, call, path = "instancePath") => `${call}, ${path});`,
  ],
  [/errors = (_errs\d+);if\(vErrors !== null\)\{if\(\1\)\{[^{}]*\}else \{[^{}]*\}\}/g, "found.length = $1;"],
  [/(_errs\d+ ===?|_errs\d+ =) errors\b/g, "$1 found.length"],
  [/\berrors === (_errs\d+)/g, "found.length === $1"],
  [/export const (\w+) = (validate\d+);/g, "export const $1 = /* @__PURE__ */ validatorOf($2);"],
];

const SHORTHANDS = [
  [
    pattern`if\(typeof (data\d*) === "string"\)\{if\(func\d+\(\1\) > (\d+)\)\{‹maxLength›\}
      (if\(func\d+\(\1\) < 1\)\{‹minLength›\})?\}else \{‹type›\}`,
    (_, data, most, path, least) => `checkText(${data},${path},${most}${least ? ",1" : ""});`,
  ],
  [
    pattern`for\(const key\d+ in (data\d*)\)\{if\(([^;]*?)\)\{‹additionalProperties›\}\}`,
    (_, data, test, path) => `checkKeys(${data},${path},[${test.match(/"[^"]+"/g)}]);`,
  ],
  [pattern`if\((data\d*)\.(\w+) === undefined\)\{‹required›\}`, 'checkPresent($1,$3,"$2");'],
  [/report\(([^;]*?),"type",\{type: ([^;]*)\}\);/g, "reportType($1,$2);"],
  [/(data\d*) && typeof \1 == "object" && !Array\.isArray\(\1\)/g, "isRecord($1)"],
  [
    pattern`\(\(typeof (data\d*) == "number"\) && \(!\(\1 % 1\) && !isNaN\(\1\)\)\) && \(isFinite\(\1\)\)`,
    "Number.isInteger($1)",
  ],
  [/\(typeof (data\d*) == "number"\) && \(isFinite\(\1\)\)/g, "Number.isFinite($1)"],
  // Only a finite number gets as far as a bound.
  [/ \|\| isNaN\(data\d*\)/g, ""],
];

/** The code carries each schema whole, to read a few lists from it. With those in place, a bundler drops the rest. */
function inlineSchemaParts(code) {
  const declarations = code.match(/const schema\d+ = .*?;(?=const |function |export )/g).join("");
  return code.replace(/schema\d+(?:\.[\w$]+|\[\d+\])+/g, (part) => {
    const value = runInNewContext(declarations + part);
    return JSON.stringify(part.endsWith(".properties") ? Object.keys(value) : value);
  });
}

/** test/package/validators.test.ts holds the result to what plain Ajv reports. */
export function compactValidator(code) {
  const rewrites = [...ONE_LIST, ...SHORTHANDS];
  const rewritten = rewrites.reduce((text, [from, to]) => text.replace(from, to), inlineSchemaParts(code));
  const leftOver = /.{0,80}(vErrors|[ ;(]errors\b).{0,80}/.exec(rewritten);
  if (leftOver) throw new Error(`Ajv wrote code that no rewrite here knows: ${leftOver[0]}`);
  return HELPERS + rewritten;
}
