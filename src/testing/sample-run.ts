import type { FactoryInput } from "../model";
import type { EmulateOptions } from "../run";

/** Text that breaks a sink which builds its JSON, SQL or lines by hand, or takes it for ASCII. */
export const AWKWARD_TEXT = 'It\'s "quoted"; \\ $1 %s,\r\n\ta new line\u2028naïve 中文 🥖 </script>';

const factory: FactoryInput = {
  name: "sink-conformance",
  workTypes: [
    {
      name: "letter",
      states: [
        { name: "new", type: "INITIAL" },
        { name: "sent", type: "TERMINAL" },
        { name: "lost", type: "FAILED" },
      ],
    },
  ],
  workers: [{ name: "clerk" }],
  workstations: [
    {
      name: "post",
      worker: "clerk",
      inputs: [{ workType: "letter", state: "new" }],
      outputs: [{ workType: "letter", state: "sent" }],
    },
  ],
};

/** A run in which all letters are answered in one batch. Each seed gives other event ids and another session. */
export function sampleRun(seed: string, letters: number, text = "hello"): EmulateOptions {
  const tags = { note: text, constructor: text };
  const works = Array.from({ length: letters }, (_, index) => ({ name: `letter-${index}`, workType: "letter", tags }));
  return {
    factory,
    scenario: { seed, initialSubmissions: works, rules: [{ outcomes: [{ output: text, cost: 0.1 }] }] },
  };
}
