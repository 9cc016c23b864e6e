import XmlBuilder from "fast-xml-builder";
import { safeLines, safeText } from "../terminal/safe-text";
import { repositoryPath } from "./paths";

export interface TestCase {
  readonly name: string;
  readonly file?: string | undefined;
  readonly line?: number | undefined;
  readonly status: "passed" | "failed" | "skipped";
  /** One line: why it failed or was skipped. */
  readonly message?: string;
  /** Its line breaks are ours. */
  readonly detail?: string;
}

/** Beyond the control characters, XML has no way to write these. */
const NOT_XML = /[\ufffe\uffff\p{Surrogate}]/gu;

function caseElement(suite: string, { name, file, line, status, message = "", detail = "" }: TestCase): object {
  const note = { "@message": safeText(message), "#text": safeLines(detail) };
  return {
    "@name": safeText(name),
    "@classname": safeText(suite),
    "@file": file && safeText(repositoryPath(file)),
    "@line": line,
    ...(status === "failed" && { failure: note }),
    ...(status === "skipped" && { skipped: note }),
    ...(status === "passed" && detail !== "" && { "system-out": note["#text"] }),
  };
}

/** One suite in JUnit's XML. It has no times, so that the same inputs give the same bytes. */
export function junitXml(suite: string, cases: readonly TestCase[]): string {
  const count = (wanted: TestCase["status"]): number => cases.filter(({ status }) => status === wanted).length;
  const totals = { "@name": safeText(suite), "@tests": cases.length, "@failures": count("failed"), "@errors": 0 };
  const testcase = cases.map((one) => caseElement(suite, one));
  const builder = new XmlBuilder({
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  });
  const xml = builder.build({
    "?xml": { "@version": "1.0", "@encoding": "UTF-8" },
    testsuites: { ...totals, testsuite: { ...totals, "@skipped": count("skipped"), testcase } },
  });
  return xml.replace(NOT_XML, (character) => `\\u${character.charCodeAt(0).toString(16)}`);
}
