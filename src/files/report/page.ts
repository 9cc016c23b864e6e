import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { builtFile } from "../built-file";

interface PageOptions {
  /** Which prebuilt script and styles to inline. */
  readonly bundle: "dashboard" | "check" | "sweep";
  readonly title: string;
  /** Any JSON value. The script reads it with `pageData()`. */
  readonly data: unknown;
}

export interface Page {
  readonly html: string;
  /** Lets the page run its own script and styles, and nothing else. */
  readonly contentSecurityPolicy: string;
}

function prebuilt(file: string): string {
  return readFileSync(builtFile("pages", file), "utf8");
}

function escapedText(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function allowedByHash(source: string): string {
  return `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
}

function buildPage({ bundle, title, data }: PageOptions, connectsTo: string): Page {
  // esbuild escapes `</script`, but `<!--` also changes how HTML reads a script.
  const script = prebuilt(`${bundle}.js`).replaceAll("<!--", "\\x3C!--");
  const styles = prebuilt(`${bundle}.css`);
  const contentSecurityPolicy = [
    "default-src 'none'",
    `script-src ${allowedByHash(script)}`,
    `style-src ${allowedByHash(styles)}`,
    "img-src data:",
    `connect-src ${connectsTo}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>${escapedText(title)}</title>
<style>${styles}</style>
</head>
<body class="fe-view">
<div id="root"><noscript>This page needs JavaScript.</noscript></div>
<script id="data" type="application/json">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
<template id="licences">
${escapedText(prebuilt("THIRD-PARTY-LICENSES.txt"))}</template>
</body>
</html>
`;
  return { html, contentSecurityPolicy };
}

/** One self-contained file, which opens offline and may make no request. */
export function pageHtml(options: PageOptions): string {
  return buildPage(options, "'none'").html;
}

/** The dashboard that follows the server it came from. Send the policy as the `Content-Security-Policy` header. */
export function livePageHtml(): Page {
  const page = buildPage({ bundle: "dashboard", title: "factory-emulator", data: { mode: "live" } }, "'self'");
  // Only a header can forbid framing.
  return { ...page, contentSecurityPolicy: `${page.contentSecurityPolicy}; frame-ancestors 'none'` };
}
