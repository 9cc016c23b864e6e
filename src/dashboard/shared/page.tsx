import "./base.css";
import { type ReactNode, StrictMode } from "react";
import { createRoot } from "react-dom/client";

function elementById(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/** The value that `pageHtml` put into the page. */
export function pageData<Data>(): Data {
  return JSON.parse(elementById("data").textContent ?? "") as Data;
}

export function mountPage(content: ReactNode): void {
  createRoot(elementById("root")).render(<StrictMode>{content}</StrictMode>);
}
