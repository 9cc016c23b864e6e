import { gzipSync } from "node:zlib";
import type { Metrics } from "../../../operators";
import type { Summary } from "../../analysis";
import { countText } from "../../common";
import type { FactoryEvent, FactoryRecording } from "../../events";
import { type FactoryDefinition, redactFactory, redactScenario, type Scenario } from "../../model";
import { Output, type OutputTarget } from "../output";
import type { Section } from "./explanation";
import { pageHtml } from "./page";

type Ending = Omit<NonNullable<FactoryRecording["emulator"]>, "scenario">;

/** All that the dashboard shows beyond the events. src/dashboard/report/data.ts reads it. */
export interface ReportHeader {
  readonly title: string;
  /** Where the run comes from, in a few words. */
  readonly origin: string;
  readonly factory: FactoryDefinition | undefined;
  /** Only if running the Factory under it gives these very events: the page does so, to say why Work waits. */
  readonly scenario: Scenario | undefined;
  readonly totals: Summary | (Metrics & Partial<Ending>);
  readonly notices: readonly string[];
  /** What the page leads with. */
  readonly explanation: readonly Section[];
  /** The ids of the Work that can never move. */
  readonly stranded: readonly string[];
}

/** What a browser can hold and still scrub: so many events, so much JSON text for them, and so many reasons. */
export const REPORT_LIMITS = { events: 200_000, characters: 200_000_000, reasons: 50_000 };

/** The page reads one chunk between two paints. */
const CHUNK_CHARACTERS = 1_000_000;

function packed(json: string): string {
  return gzipSync(json).toString("base64");
}

/** The dashboard with a run inside it, as a file that appears whole or not at all. */
export class ReportFile {
  readonly #output: Output;
  readonly #chunks: string[] = [];
  #unpacked: string[] = [];
  #unpackedCharacters = 0;
  #events = 0;
  #characters = 0;
  #isWhole = true;

  constructor(
    target: OutputTarget,
    private readonly limits = REPORT_LIMITS,
  ) {
    this.#output = new Output(target);
  }

  /** From the first batch that passes a limit, all are left out. */
  add(batch: readonly FactoryEvent[]): void {
    this.#isWhole &&= this.#events + batch.length <= this.limits.events;
    if (!this.#isWhole) return;
    const json = JSON.stringify(batch);
    this.#characters += json.length;
    this.#isWhole = this.#characters <= this.limits.characters;
    if (!this.#isWhole) return;
    this.#events += batch.length;
    this.#unpacked.push(json);
    this.#unpackedCharacters += json.length;
    if (this.#unpackedCharacters >= CHUNK_CHARACTERS) this.#pack();
  }

  /** Resolves with what the page leaves out, as the page itself says it. */
  async close(header: ReportHeader): Promise<string[]> {
    this.#pack();
    const { title, totals, factory, scenario } = header;
    const omissions = this.#omissions(totals);
    const shown = {
      ...header,
      factory: redactFactory(factory),
      scenario: redactScenario(scenario, factory),
      totals: { ...totals, blocked: totals.blocked?.slice(0, this.limits.reasons) },
      notices: [...omissions, ...header.notices],
      isWhole: this.#isWhole,
    };
    const data = { mode: "report", header: packed(JSON.stringify(shown)), chunks: this.#chunks };
    await this.#output.write(pageHtml({ bundle: "dashboard", title, data }));
    await this.#output.close();
    return omissions;
  }

  abort(): void {
    this.#output.abort();
  }

  #pack(): void {
    if (this.#unpacked.length > 0) this.#chunks.push(packed(`[${this.#unpacked.join()}]`));
    this.#unpacked = [];
    this.#unpackedCharacters = 0;
  }

  #omissions({ events, blocked = [] }: ReportHeader["totals"]): string[] {
    const { limits } = this;
    const laterEvents =
      `A report holds at most ${countText(limits.events)} events or ${countText(limits.characters)} characters of them, ` +
      `so this one leaves out the last ${countText(events - this.#events)} of ${countText(events)} events. Its graph, ` +
      "charts, timeline and Work list stop there; its totals and summary cover the whole run.";
    const laterReasons = `Of the ${countText(blocked.length)} Work that wait at the end, the report says why for the first ${countText(limits.reasons)}.`;
    return [...(this.#isWhole ? [] : [laterEvents]), ...(blocked.length > limits.reasons ? [laterReasons] : [])];
  }
}
