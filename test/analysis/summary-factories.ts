import type {
  FactoryDefinition,
  FactoryRoute,
  FactoryWorkstation,
  FactoryWorkType,
} from "../../src/model/factory/definition";

export function workType(name: string, ...processing: string[]): FactoryWorkType {
  return {
    name,
    states: [
      { name: "init", type: "INITIAL" },
      ...processing.map((state) => ({ name: state, type: "PROCESSING" as const })),
      { name: "complete", type: "TERMINAL" },
      { name: "failed", type: "FAILED" },
    ],
  };
}

/** Routes from `type:state` ids. */
export function routes(...places: string[]): FactoryRoute[] {
  return places.map((place) => {
    const [workType = "", state = ""] = place.split(":");
    return { workType, state };
  });
}

export function station(
  name: string,
  from: string[],
  to: string[],
  rest: Partial<FactoryWorkstation> = {},
): FactoryWorkstation {
  return { name, worker: "agent", inputs: routes(...from), outputs: routes(...to), ...rest };
}

/** One station with a pool. */
export function queueFactory(capacity: number, units = 1): FactoryDefinition {
  return {
    name: "queue",
    workTypes: [workType("job", "shelved")],
    resources: [{ name: "servers", capacity }],
    workers: [{ name: "agent" }],
    workstations: [
      station("serve", ["job:init"], ["job:complete"], { resources: [{ name: "servers", capacity: units }] }),
    ],
  };
}

/** An order waits until the parcel of its name is packed. A brief is where new orders may come from. */
export const shop: FactoryDefinition = {
  name: "shop",
  workTypes: [workType("brief"), workType("order", "waiting", "lost"), workType("parcel", "packed")],
  resources: [{ name: "hands", capacity: 2 }],
  workers: [{ name: "agent" }],
  workstations: [
    station("read", ["brief:init"], ["brief:complete"]),
    station("accept", ["order:init"], ["order:waiting", "parcel:init"]),
    station("pack", ["parcel:init"], ["parcel:packed"], {
      onRejection: routes("parcel:init"),
      resources: [{ name: "hands", capacity: 1 }],
    }),
    {
      name: "ship",
      type: "LOGICAL_MOVE",
      inputs: [
        { workType: "order", state: "waiting", guards: [{ type: "SAME_NAME", matchInput: "parcel" }] },
        ...routes("parcel:packed"),
      ],
      outputs: routes("order:complete", "parcel:complete"),
    },
  ],
};

export function works(type: string, ...names: string[]): { name: string; workType: string }[] {
  return names.map((name) => ({ name, workType: type }));
}
