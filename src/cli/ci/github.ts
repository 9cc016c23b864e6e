import { pathText } from "../../common";
import type { InputError } from "../../files";
import { safeLines, safeText } from "../terminal/safe-text";
import { repositoryPath } from "./paths";

export interface Annotation {
  readonly level: "error" | "warning" | "notice";
  readonly title: string;
  /** Its line breaks are ours: users' text in it must have been made safe. */
  readonly message: string;
  readonly file?: string | undefined;
  readonly line?: number | undefined;
  readonly column?: number | undefined;
}

/** One workflow command of GitHub Actions, which shows the message at that line of a pull request. */
export function annotationLine({ level, title, message, file, line, column }: Annotation): string {
  const given = { file: file && repositoryPath(file), line, col: column, title };
  const properties = Object.entries(given).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}=${safeText(String(value)).replace(/[%:,]/g, encodeURIComponent)}`],
  );
  return `::${level} ${properties.join(",")}::${safeLines(message).replace(/[%\n]/g, encodeURIComponent)}\n`;
}

export function inputAnnotations({ problems }: InputError): string {
  return problems
    .map(({ code, path, message, ...position }) => {
      const text = safeText(path.length > 0 ? `${pathText(path)}: ${message}` : message);
      return annotationLine({ level: "error", title: code, message: text, ...position });
    })
    .join("");
}
