import { copyJson, type JsonObject, known, type PatchOperation, readJson } from "../../../common";
import {
  checkFactory,
  type FactoryDefinition,
  type Provenance,
  provenanceOf,
  type ScenarioV2,
  type Typed,
} from "../../../model";
import { type CheckOptions, type CheckResult, checkLoaded } from "../check";
import type { Finding } from "../finding";
import { checkUnloadable } from "../unloadable";
import { patchOf } from "./edits";
import { respelling } from "./respelling";
import { ALLOWANCE, Verifier } from "./verifier";

const UNVERIFIED = "This advice is unverified.";
const UNTRIED = "This advice is unverified: the Factory is large, and only --fix or --dry-run would take the time.";
/** `--fix` was asked for, and may take longer. */
const FIX_ALLOWANCE = 10 * ALLOWANCE;

export interface Mend {
  readonly summary: string;
  readonly patch: readonly PatchOperation[];
  /** What the patched files must read as. */
  readonly factory: FactoryDefinition;
}

interface ReviewSettings {
  /** The Work in `inputs/`, if the Factory was not loaded with it. */
  readonly seeds?: ScenarioV2["initialSubmissions"];
  readonly isFixing?: boolean;
}

/** A Factory that came from no file is its own document. */
function asGiven(factory: object): Provenance {
  return {
    file: undefined,
    documents: new Map([[undefined, { kind: "factory", value: readJson(factory).json as JsonObject }]]),
    locate: (path) => ({ path }),
    spellings: checkFactory(factory).warnings.filter(({ code }) => code === "legacy_spelling"),
  };
}

/** A check, with its findings traced to the Factory's files. Each mend is looked for when it is first asked for. */
export class Review {
  /** Canonical. */
  readonly factory: FactoryDefinition;
  readonly #found: CheckResult;
  readonly provenance: Provenance;
  readonly #verifier: Verifier;
  readonly #mends = new Map<Finding, Mend | undefined>();
  readonly #untried = new Set<Finding>();
  readonly #isFixing: boolean;

  constructor(options: CheckOptions, settings: ReviewSettings = {}) {
    const loaded = provenanceOf(options.factory);
    const seeds = settings.seeds ?? loaded?.seeds;
    this.#found = checkLoaded(options, { spellings: loaded?.spellings, seeds });
    this.provenance = loaded ?? asGiven(options.factory);
    this.factory = known(checkFactory(options.factory).factory);
    this.#isFixing = settings.isFixing ?? false;
    this.#verifier = new Verifier(options, seeds, this.#found, this.#isFixing ? FIX_ALLOWANCE : ALLOWANCE);
  }

  /** Each finding that has a verified mend, errors first. */
  *mends(): Generator<[Finding, Mend]> {
    for (const finding of this.#found.findings) {
      if (!this.#mends.has(finding)) this.#mends.set(finding, this.#mendOf(finding));
      const mend = this.#mends.get(finding);
      if (mend) yield [finding, mend];
    }
  }

  result(): CheckResult {
    const mends = new Map(this.mends());
    const whole = <One extends Finding>(finding: One): One => {
      const caveat = this.#untried.has(finding) && !this.#isFixing ? UNTRIED : UNVERIFIED;
      const { summary = `${finding.mend} ${caveat}`, patch } = mends.get(finding) ?? {};
      return { ...finding, mend: summary, ...this.#positionOf(finding), ...(patch && { patch }) };
    };
    return copyJson({
      ...this.#found,
      findings: this.#found.findings.map(whole),
      waived: this.#found.waived.map(whole),
    });
  }

  #positionOf({ code, at, cause, path = [] }: Finding): Pick<Finding, "file" | "line" | "column"> {
    if (code === "unused-waiver") return {};
    const { spellings, locate } = this.provenance;
    const spelling = cause === "legacy-spelling" ? spellings.find((use) => use.path.at(-1) === at) : undefined;
    // An entry's name says more than its opening brace, on a line that is shown alone.
    const { file, line, column } = spelling ?? locate(typeof path.at(-1) === "number" ? [...path, "name"] : path);
    return { ...(file !== undefined && { file }), ...(line !== undefined && { line, column }) };
  }

  #mendOf(finding: Finding): Mend | undefined {
    if (this.provenance.documents.size === 0) return undefined;
    if (finding.code === "hosted-refusal" && finding.cause === "legacy-spelling") {
      const patch = respelling(finding.at, this.provenance);
      return patch && { summary: finding.mend, patch, factory: this.factory };
    }
    const verified = this.#verifier.mendOf(finding);
    if (verified === "untried") this.#untried.add(finding);
    return typeof verified === "object" ? { ...verified, patch: patchOf(verified.edits, this.provenance) } : undefined;
  }
}

/**
 * Looks for the ways in which a Factory can go wrong, and for patches that mend them. A scenario's Work and emitted Work
 * are kept. What `loadFactory` returned is checked with its seeds and spellings, and its findings have their lines.
 * The same inputs always give the same result.
 * @throws FactoryEmulatorConfigurationError for bad input, before any run.
 */
export function check<Factory extends object, const Given>(options: Typed<CheckOptions, Factory, Given>): CheckResult;
export function check(options: CheckOptions): CheckResult {
  return checkUnloadable(options)?.result ?? new Review(options).result();
}
