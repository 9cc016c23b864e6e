// Type tests: `npm run typecheck` runs them, and each `@ts-expect-error` fails if its line compiles.
import { expectTypeOf } from "vitest";
import jsonFactory from "../../examples/customer-support.factory.json";
import jsonScenario from "../../examples/customer-support.scenario.v1.json";
import { metrics } from "../../operators";
import {
  createFactoryEmulatorSession,
  type EmulateOptions,
  emulate,
  type FactoryDefinition,
  type ScenarioV2,
  type Step,
} from "../../src";
import { check, sweep } from "../../src/entries/analysis";
import { serve } from "../../src/entries/node";
import { createPlayer, type Player, type PlayerOptions } from "../../src/entries/state";

const factory = {
  name: "newsroom",
  workTypes: [
    {
      name: "story",
      states: [
        { name: "assigned", type: "INITIAL" },
        { name: "published", type: "TERMINAL" },
      ],
    },
    { name: "photo", states: [{ name: "taken", type: "INITIAL" }] },
  ],
  resources: [{ name: "desks", capacity: 2 }],
  workers: [{ name: "writer" }],
  workstations: [{ name: "write", worker: "writer", inputs: [{ workType: "story", state: "assigned" }] }],
} as const;
declare const loaded: FactoryDefinition;
declare const loadedScenario: ScenarioV2;
declare const anyText: string;
declare const options: EmulateOptions;
declare const playerOptions: PlayerOptions;

emulate({ factory }).subscribe((step) => {
  const { counts, pools } = step.snapshot;
  expectTypeOf<keyof typeof counts>().toEqualTypeOf<"story:assigned" | "story:published" | "photo:taken">();
  expectTypeOf<keyof typeof pools>().toEqualTypeOf<"desks">();
  expectTypeOf(step.snapshot.dispatches()[0]?.workstation).toEqualTypeOf<"write" | undefined>();
  expectTypeOf(step).toExtend<Step>();
});

emulate({
  factory,
  scenario: {
    capacities: { desks: 3 },
    parked: ["photo:taken"],
    rules: [
      { selector: { workstation: "write", worker: "writer" }, outcomes: [{ duration: "5m" }] },
      { selector: { workstation: anyText } },
    ],
    arrivals: [{ every: "1m", work: { workType: "story", tags: { state: "any" } } }],
  },
});
emulate({ factory, scenario: loadedScenario });
// @ts-expect-error a misspelt station
emulate({ factory, scenario: { seed: anyText, rules: [{ selector: { workstation: "wirte" } }] } });
// @ts-expect-error a misspelt pool
emulate({ factory, scenario: { capacities: { dsks: 3 } } });
// @ts-expect-error a misspelt place
emulate({ factory, scenario: { expect: { places: { "story:taken": 1 } } } });
// @ts-expect-error a misspelt work type
emulate({ factory, scenario: { initialSubmissions: { name: "a", workType: "storey" } } });
// @ts-expect-error a misspelt result, whatever the Factory
emulate({ factory: loaded, scenario: { rules: [{ outcomes: [{ result: "acepted" }] }] } });
// @ts-expect-error a misspelt key
emulate({ factory: loaded, scenario: { seed: 1, untill: "1h" } });

// What the compiler cannot know is any string.
emulate(options).subscribe(({ snapshot }) => snapshot.counts[anyText]);
emulate({ factory: loaded, scenario: { capacities: { any: 1 }, rules: [{ selector: { workstation: "any" } }] } });
emulate({ factory: JSON.parse("{}"), scenario: JSON.parse("{}") }).subscribe(({ snapshot }) => snapshot.pools.any);
emulate({ factory: jsonFactory, scenario: jsonScenario }).subscribe(({ snapshot }) => snapshot.counts[anyText]);
emulate({ factory: jsonFactory, scenario: { ...jsonScenario, seed: "other" } });
createPlayer({ factory: jsonFactory, scenario: jsonScenario }).replace({ scenario: jsonScenario });
createFactoryEmulatorSession({ factory: jsonFactory, scenario: jsonScenario, sink: { write: async () => {} } });
check({ factory: jsonFactory, scenario: jsonScenario });
sweep({ factory: jsonFactory, scenario: jsonScenario });
serve({ factory: jsonFactory, scenario: jsonScenario });
createPlayer({ url: "/" }).count$(anyText);
createPlayer({ recording: { events: [] } }).pool$(anyText);
createPlayer(playerOptions).count$(anyText);

const player = createPlayer({ factory, speed: 2 });
export const forAnyView: Player = player;
player.project(metrics());
player.count$("story:published");
player.submit({ name: "scoop", workType: "story" });
player.submit([{ name: "scoop", workType: anyText }]);
// @ts-expect-error a misspelt place
player.count$("story:publishd");
// @ts-expect-error a misspelt pool
player.pool$("dsks");
// @ts-expect-error a misspelt work type
player.submit({ name: "scoop", workType: "storey" });
// @ts-expect-error a misspelt station
createPlayer({ factory, scenario: { rules: [{ selector: { workstation: "wirte" } }] } });
