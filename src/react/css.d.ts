/** A style sheet as text, which scripts/css-as-text.mjs makes. */
declare module "*.css?raw" {
  const text: string;
  export default text;
}
