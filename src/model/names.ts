import type { Scenario } from "./scenario/scenario";

/** The names that a Factory declares. Where the compiler cannot know them, any string will do. */
export interface Names {
  /** `type:state` */
  place: string;
  workType: string;
  state: string;
  workstation: string;
  worker: string;
  pool: string;
}

type Item<Holder, Key extends string> = [Holder] extends [Record<Key, readonly (infer One)[]>] ? One : unknown;
type NameOf<One> = [One] extends [never] ? never : One extends { name: infer Name extends string } ? Name : string;
type StateOf<Type> = Type extends unknown ? NameOf<Item<Type, "states">> : never;
type PlaceOf<Type> = Type extends unknown
  ? string extends NameOf<Type> | StateOf<Type>
    ? string
    : `${NameOf<Type>}:${StateOf<Type>}`
  : never;

/** The names of a Factory that is written `as const`. */
export type NamesOf<Factory> = {
  place: PlaceOf<Item<Factory, "workTypes">>;
  workType: NameOf<Item<Factory, "workTypes">>;
  state: StateOf<Item<Factory, "workTypes">>;
  workstation: NameOf<Item<Factory, "workstations">>;
  worker: NameOf<Item<Factory, "workers">>;
  pool: NameOf<Item<Factory, "resources">>;
};

type ByName<Name extends string, Table> = Table extends object
  ? string extends Name
    ? Table
    : { readonly [Key in Name]?: Table[keyof Table] }
  : Table;
type Narrowed<Value, Name> = Value extends string ? Name : Value;

/** A field of a scenario or a submission, by its key. */
type Field<Key, Value, N extends Names> = Key extends "workType" | "state" | "workstation" | "worker" | "pool"
  ? Narrowed<Value, N[Key]>
  : Key extends "workTypeName"
    ? Narrowed<Value, N["workType"]>
    : Key extends "parked"
      ? readonly N["place"][]
      : Key extends "capacities" | "places"
        ? ByName<N[Key extends "places" ? "place" : "pool"], Value>
        : Key extends "tags" | "args" | "payload" | "content" | "prices"
          ? Value
          : Named<Value, N>;

/** A scenario or a submission that may use only these names. */
export type Named<Value, N extends Names> = Value extends readonly (infer One)[]
  ? readonly Named<One, N>[]
  : Value extends object
    ? { [Key in keyof Value]: Field<Key, Value[Key], N> }
    : Value;

/** `Wanted`, but for the places at which `Given` has a `string`, of which the compiler knows no more. */
type Lenient<Given, Wanted> = string extends Given
  ? Narrowed<Wanted, string>
  : Wanted extends readonly (infer One)[]
    ? readonly Lenient<Given extends readonly (infer Item)[] ? Item : never, One>[]
    : Wanted extends object
      ? {
          [Key in keyof Wanted]: Lenient<
            Given extends { [K in Key]?: infer Part } ? (Key extends keyof Given ? Part : never) : never,
            Wanted[Key]
          >;
        }
      : Wanted;

/**
 * What is taken for a `Given` value. What is spelt out in it is checked; what is only known to be a string, as all
 * of an imported JSON file is, is left to the checks at run time. The first branch is what `Given` is inferred by.
 */
export type Checked<Given, Wanted> = [Given] extends [never] ? Given : Lenient<Given, Wanted>;

export type ScenarioFor<Given, N extends Names = Names> = Checked<Given, Named<Scenario, N>>;

/** Options whose scenario is checked against the names of their Factory. */
export type Typed<Options, Factory, Given> = Omit<Options, "factory" | "scenario"> & {
  factory: Factory;
  scenario?: ScenarioFor<Given, NamesOf<Factory>> | undefined;
};
