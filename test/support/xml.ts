import { SaxesParser } from "saxes";

/** Each element's tag and attributes, in order. Throws unless the text is well-formed. */
export function readXml(text: string): Record<string, string>[] {
  const elements: Record<string, string>[] = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => void elements.push({ tag: name, ...attributes }));
  parser.write(text).close();
  return elements;
}
