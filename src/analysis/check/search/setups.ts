import { at, getOwn } from "../../../common";
import {
  type Model,
  type Place,
  type Pool,
  placeholdersIn,
  resolveArguments,
  type ScenarioV2,
  type Station,
} from "../../../model";
import { listNames } from "../../summary/list-names";
import type { Flow } from "../flow";
import type { WayIn } from "../ways-in";
import { emitsMoreThan } from "./batch-shapes";
import {
  emitsOwnNames,
  hasRivals,
  holdsUpYounger,
  isSource,
  joinsStrangers,
  makesWorkForEver,
  mayEmitGivenName,
  mayLoseRequest,
} from "./contact";
import { hasWork, type Supply } from "./given-work";
import { guessedRules } from "./guessed-rules";
import { madeUpWork } from "./made-up-work";
import { Outcomes, rulesMatter } from "./outcomes";
import { GivenWork } from "./work-kinds";

/** What one search is given: the Work, and what is emitted. */
export interface Setup extends Supply {
  /** With no Work and no `until`. */
  readonly scenario: ScenarioV2;
  /** Made-up Work may also never come. */
  readonly workIs: "made up" | "given" | "part of the given";
  /** The schedules without inputs that fire, and how many firings of each may have Work on the board at once. */
  readonly sources: readonly Station[];
  readonly mostFirings: number;
  /** Of one item of an emitted batch. */
  readonly mostCopies: number;
  /** The planners that emit guessed Work. */
  readonly stubbed: readonly Station[];
  /** What was assumed of Work that starts in a place. */
  readonly guesses: ReadonlyMap<Place, string>;
}

/** The searches that cover one supply of Work, the smallest first. */
export interface Ladder {
  /** One Work of each way in, alone. Each list holds the variants of one way. */
  readonly alone: readonly (readonly Setup[])[];
  /** All of it. These are needless if Work from different deliveries cannot bear on each other. */
  readonly together: readonly Setup[];
  /** Whether deliveries can meet otherwise than at a pool or a throttle. */
  readonly mayMeet: boolean;
  /** How many deliveries of one way the bound allows. */
  readonly copies: number;
  /** The ways in, if its Work is made up. */
  readonly ways?: readonly WayIn[];
  /** The scenario that gives its Work, unless that is made up. */
  readonly given?: ScenarioV2;
  /** The given scenario as it stands, if the searches leave some of its Work out, or of what it emits. */
  readonly whole?: ScenarioV2 | undefined;
}

const GUESSED_INTERVAL = "1h";
const LARGEST_CROWD = 50;

/** The scenario without its Work, and with an interval for each controller that lacks one, if that is allowed. */
function settingsOf({ initialSubmissions, arrivals, until, ...settings }: ScenarioV2, model: Model): ScenarioV2 {
  const given = resolveArguments(model.net.factory, settings.args);
  const intervals = model.net.stations
    .filter(({ schedule }) => schedule?.kind === "controller" && !schedule.interval)
    .flatMap(({ definition }) => placeholdersIn(definition.cron?.every))
    .flatMap((name) => (given.get(name) ? [] : [[name, GUESSED_INTERVAL]]));
  const timed = { ...settings, args: { ...settings.args, ...Object.fromEntries(intervals) } };
  return intervals.length > 0 && model.accepts({ ...timed, until: "forever" }) ? timed : settings;
}

function isSet({ index, name }: Pool, { capacities }: ScenarioV2, { net }: Flow): boolean {
  const { id = name } = at(net.factory.resources ?? [], index);
  return (getOwn(capacities, name) ?? getOwn(capacities, id)) !== undefined;
}

/** Enough Work to run short of each pool that the scenario sets, if Work that waits for one could go elsewhere. */
function crowdFor(scenario: ScenarioV2, flow: Flow): number {
  const pools = hasRivals(flow) ? flow.net.pools.filter((pool) => isSet(pool, scenario, flow)) : [];
  return Math.min(LARGEST_CROWD, Math.max(0, ...pools.map(({ capacity }) => capacity + 1)));
}

/** The same with each pool as small as its claims allow, as much Work would leave it. One that the scenario sets stays. */
export function withScarcePools(setup: Setup, flow: Flow): Setup[] {
  const { net } = flow;
  const { capacities } = setup.scenario;
  const claims = net.stations.flatMap((station) => station.claims);
  const scarce = net.pools.flatMap((pool) => {
    const least = claims.reduce((most, claim) => (claim.pool === pool ? Math.max(most, claim.units) : most), 1);
    return least < pool.capacity && !isSet(pool, setup.scenario, flow) ? [[pool.name, least]] : [];
  });
  const scenario = { ...setup.scenario, capacities: { ...capacities, ...Object.fromEntries(scarce) } };
  return scarce.length > 0 && setup.workIs !== "given" ? [{ ...setup, scenario }] : [];
}

/** Lays out the searches for a Factory, for `works` Work on each way in. */
export class Setups {
  private readonly settings: ScenarioV2;
  private readonly sources: readonly Station[];
  /** The sources whose Work may be some other Work's partner. */
  private readonly feeders: readonly Station[];
  /** `works`, or more if a join takes more from one place. */
  private readonly most: number;

  constructor(
    private readonly scenario: ScenarioV2,
    private readonly works: number,
    private readonly flow: Flow,
  ) {
    const { stations } = flow.net;
    this.settings = settingsOf(scenario, flow.model);
    this.sources = stations.filter(isSource);
    this.feeders = this.sources.filter((source) => feedsStrangers(source, flow));
    this.most = stations
      .flatMap(({ inputs }) => inputs.map((place) => inputs.filter((other) => other === place).length))
      .reduce((most, count) => Math.max(most, count), works);
  }

  /** `seeds` is Work to try beside the made-up Work. */
  ladders(ways: readonly WayIn[], seeds: ScenarioV2["initialSubmissions"]): Ladder[] {
    if (hasWork(this.scenario)) return [this.given(this.scenario)];
    const seeded = { ...this.settings, initialSubmissions: seeds };
    return [this.madeUp(ways), ...(hasWork(seeded) ? [this.given(seeded)] : [])];
  }

  private setup(
    supply: Supply,
    workIs: Setup["workIs"],
    sources: readonly Station[],
    mostFirings: number,
    stubbed: readonly Station[] = [],
    ways: readonly WayIn[] = [],
  ): Setup {
    const { flow, settings, most } = this;
    const guesses = new Map<Place, string>();
    for (const planner of stubbed) {
      const places = flow.emittedBy(planner);
      const types = listNames(places.map(({ workType }) => workType.name));
      for (const place of places) guesses.set(place, `that ${planner.name} emits ${types}, which no scenario says`);
    }
    for (const { parent, child } of ways.flatMap(({ children }) => children)) {
      const guess = `that each ${parent.workType.name} is submitted in ${parent.state}, with children of type ${child.workType.name}`;
      guesses.set(child, guess);
    }
    const scenario = { ...settings, rules: [...(settings.rules ?? []), ...guessedRules(flow, stubbed, this.works)] };
    return { ...supply, scenario, workIs, sources, mostFirings, mostCopies: most, stubbed, guesses };
  }

  private mayMeet(fields: readonly string[]): boolean {
    const { stations } = this.flow.net;
    const isJoin = ({ inputs }: Station): boolean => inputs.length > 1;
    // All the Work of one schedule has one name.
    const joinsScheduled = stations.some(
      (one) =>
        makesWorkForEver(one) &&
        [...this.flow.downstream(this.flow.outputsOf(one)).stations].some(
          (next) => isJoin(next) && joinsStrangers(next, isSource(one) ? [".TraceID"] : []),
        ),
    );
    return (
      joinsScheduled ||
      !emitsOwnNames(this.flow.model) ||
      new Outcomes(this.flow.model, this.most, this.flow).isSequenceShared ||
      stations.some((one) => joinsStrangers(one, fields) || holdsUpYounger(one))
    );
  }

  private madeUp(ways: readonly WayIn[]): Ladder {
    const { flow, works, sources, feeders, most } = this;
    const planners = [...flow.silentPlanners].flatMap(([planner, expected]) => (expected.length > 0 ? [planner] : []));
    const variants = (some: readonly WayIn[], firing: readonly Station[], copies: number): Setup[] => {
      const { stations } = flow.downstream([
        ...some.flatMap(({ places }) => places),
        ...firing.flatMap((one) => flow.outputsOf(one)),
      ]);
      const stubbed = planners.filter((planner) => stations.has(planner) || firing.includes(planner));
      const childCounts = some.some(({ children }) => children.length > 0) ? [...new Set([1, works])] : [1];
      return childCounts.flatMap((childCount) => {
        // Two ways may share a type, and their Work must not share a name.
        const queues = some.map((way, index) =>
          Array.from({ length: copies }, (_, copy) => {
            const earlier = some
              .slice(0, index)
              .filter(({ places }) =>
                places.some((place) => way.places.some(({ workType }) => workType === place.workType)),
              );
            return madeUpWork(way, (earlier.length > 0 ? index * copies : 0) + copy + 1, childCount, flow.net);
          }),
        );
        const mostFirings = firing.some((source) => feeders.includes(source)) ? most : copies;
        return (stubbed.length > 0 ? [[], stubbed] : [[]]).map((emitting) =>
          this.setup({ first: [], queues }, "made up", firing, mostFirings, emitting, some),
        );
      });
    };
    const others = sources.filter((source) => !feeders.includes(source));
    const alone = [
      ...ways.map((way) => variants([way], feeders, 1)),
      ...others.map((source) => variants([], [source], 1)),
      ...(ways.length === 0 && feeders.length > 0 ? [variants([], feeders, 1)] : []),
    ];
    const together = [
      ...(alone.length > 1 && works > 1 ? ways.flatMap((way) => variants([way], feeders, works)) : []),
      ...(alone.length > 1 || works > 1 ? variants(ways, sources, works) : []),
    ];
    return { alone, together, mayMeet: this.mayMeet([".Name", ".TraceID"]), copies: works, ways };
  }

  private given(scenario: ScenarioV2): Ladder {
    const { flow, sources, feeders } = this;
    const model = flow.model.under(scenario);
    const most = Math.max(this.most, crowdFor(scenario, flow));
    const given = new GivenWork(model, most, rulesMatter(model));
    const workIs = given.isTrimmed ? "part of the given" : "given";
    const supply = given.all(most);
    const together = [this.setup(supply, workIs, sources, this.most)];
    const whole = given.isTrimmed || emitsMoreThan(this.most, model) ? scenario : undefined;
    // Given Work of one request shares its trace, so only names keep it apart.
    const isMixed = !emitsOwnNames(model) || flow.net.stations.some((one) => joinsStrangers(one, [".Name"]));
    const fewer =
      given.isTrimmed && most === this.works && most > 1 ? [this.setup(given.all(1), workIs, sources, most)] : [];
    if (isMixed)
      return { alone: [], together: [...fewer, ...together], mayMeet: true, copies: most, given: scenario, whole };
    const alone = [
      ...given.eachKind().map((supply) => [this.setup(supply, workIs, feeders, this.most)]),
      ...sources.map((source) => [this.setup({ first: [], queues: [] }, workIs, [source], 1)]),
    ];
    const mayMeet = this.mayMeet([".Name"]) || mayLoseRequest(supply) || mayEmitGivenName(supply, model);
    return { alone, together, mayMeet, copies: most, given: scenario, whole };
  }
}

/** Whether what a schedule makes could be the partner of Work that it did not make. */
export function feedsStrangers(source: Station, flow: Flow): boolean {
  const { stations } = flow.downstream(flow.outputsOf(source));
  return [...stations].some((station) => joinsStrangers(station, [".Name", ".TraceID"]));
}
