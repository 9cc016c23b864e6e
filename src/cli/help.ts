export const PROGRAM_NAME = "factory-emulator";

/** The "Examples" part of a help page. Each example is what it does, then its command lines. */
export function examples(list: readonly (readonly [purpose: string, ...commands: string[]])[]): string {
  const blocks = list.map(([purpose, ...commands]) =>
    [`  # ${purpose}`, ...commands.map((command) => `  ${PROGRAM_NAME} ${command}`)].join("\n"),
  );
  return `\nExamples:\n${blocks.join("\n\n")}`;
}
