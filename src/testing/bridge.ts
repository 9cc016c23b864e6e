import { filter, firstValueFrom, type Observable, Subject } from "rxjs";
import { quote, suggestion } from "../common";
import type { Command, CommandResult } from "../kernel";
import type { Step } from "../run";
import { type BridgeProbe, BridgeRun } from "./bridge-run";

export interface BridgeOptions<Setup extends object> {
  /** What `run` needs for each scenario, by name. A `description` in it goes into the manifest. */
  scenarios: Readonly<Record<string, Setup>>;
  /** The page's run, with its rendering. It is subscribed to at once, and anew at each reset. */
  run(setup: Setup, commands$: Observable<Command>): Observable<Step>;
  /** The scenario to start with. Default: the first. */
  initial?: string | undefined;
}

/** What a page offers its tests as `window.factoryEmulator`. Its methods can be passed on their own. */
export interface Bridge {
  readonly manifest: readonly { readonly name: string; readonly description?: string }[];
  probe(): BridgeProbe;
  /** Resolves once the run is quiet, following any reset on the way. Rejects with the run's error, if it fails. */
  whenQuiet(): Promise<BridgeProbe>;
  /** Drops the run, and starts the named scenario, or the same one again. */
  reset(name?: string): BridgeProbe;
  /** Puts a command into `commands$`. The run is not quiet until it has applied or been refused. */
  send(command: Command): Promise<CommandResult>;
  /** Keeps the run from counting as quiet until the page's own `work` has settled. */
  track<Result>(work: PromiseLike<Result>): Promise<Result>;
  /** Stops the run, and takes the bridge off `window`. */
  dispose(): void;
}

// biome-ignore lint/style/noRestrictedGlobals: a test reaches the page through its global object.
const page = globalThis as { factoryEmulator?: Bridge };

/** Starts a page's run and puts a `Bridge` to it on `window`, in place of any earlier one. */
export function installBridge<Setup extends object>({ scenarios, run, initial }: BridgeOptions<Setup>): Bridge {
  const setups = new Map(Object.entries(scenarios));
  const changes = new Subject<void>();
  let current: BridgeRun;
  let currentName: string;
  let generation = 0;
  let isDisposed = false;

  function setupOf(name: string): Setup {
    const setup = setups.get(name);
    if (setup) return setup;
    throw new RangeError(`The bridge has no scenario ${quote(name)}.${suggestion(name, setups.keys())}`);
  }

  function expectInstalled(): void {
    if (isDisposed) throw new Error("The bridge was disposed of. Install another.");
  }

  function reset(name = currentName): BridgeProbe {
    expectInstalled();
    const setup = setupOf(name);
    if (generation > 0) current.stop();
    currentName = name;
    current = new BridgeRun({ scenario: name, generation: ++generation }, () => changes.next());
    current.start((commands$) => run(setup, commands$));
    return current.probe();
  }

  async function whenQuiet(): Promise<BridgeProbe> {
    const isOver = (): boolean => isDisposed || current.isQuiet || current.failure !== undefined;
    // Asked again after each wait: a quiet Step may have been followed at once by a command or a reset.
    while (!isOver()) await firstValueFrom(changes.pipe(filter(isOver)));
    expectInstalled();
    if (current.failure) throw current.failure.cause;
    return current.probe();
  }

  const bridge: Bridge = {
    manifest: [...setups].map(([name, setup]) =>
      "description" in setup && typeof setup.description === "string"
        ? { name, description: setup.description }
        : { name },
    ),
    probe: () => current.probe(),
    whenQuiet,
    reset,
    send: (command) => current.send(command),
    track: (work) => current.track(work),
    dispose() {
      isDisposed = true;
      current.stop();
      if (page.factoryEmulator === bridge) delete page.factoryEmulator;
    },
  };

  const first = initial ?? bridge.manifest[0]?.name;
  if (first === undefined) throw new RangeError("A bridge needs at least one scenario.");
  setupOf(first);
  page.factoryEmulator?.dispose?.();
  page.factoryEmulator = bridge;
  reset(first);
  return bridge;
}
