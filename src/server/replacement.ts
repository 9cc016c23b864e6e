import { FactoryEmulatorConfigurationError, type Issue, quote } from "../common";
import { actingSecrets, type FactoryDefinition, type FactoryParameter, type Model, parseFactory } from "../model";
import { type Inputs, scenarioFor } from "./inputs";

export interface FactoryVersion {
  readonly logical: string;
  readonly physical: string;
}

/** A Factory that a client put in place of the operator's, as it is stored. */
export interface Replacement {
  /** Without its secrets. */
  readonly factory: FactoryDefinition;
  readonly version: FactoryVersion;
  /** The hashes of the operator's inputs. */
  readonly of: Model["hashes"];
}

function secretsOf(parameter: FactoryParameter | undefined): object {
  const { defaultValue, defaultValues, choices } = parameter ?? {};
  return Object.fromEntries(
    Object.entries({ defaultValue, defaultValues, choices }).filter(([, value]) => value !== undefined),
  );
}

function sensitive({ invocationSignature }: FactoryDefinition, name: string): FactoryParameter | undefined {
  return invocationSignature?.parameters?.find((parameter) => parameter.name === name && parameter.sensitive);
}

/** What is read or stored has lost a sensitive parameter's defaults and choices, so it gets the operator's again. */
function withSecretsOf(own: FactoryDefinition, factory: FactoryDefinition): FactoryDefinition {
  const parameters = factory.invocationSignature?.parameters?.map((parameter) =>
    parameter.sensitive ? { ...secretsOf(sensitive(own, parameter.name)), ...parameter } : parameter,
  );
  return parameters ? { ...factory, invocationSignature: { ...factory.invocationSignature, parameters } } : factory;
}

/** A restart would lose such a secret, and the run would then go another way. */
function newSecrets(factory: FactoryDefinition): Issue[] {
  return actingSecrets(factory)
    .filter((name) => Object.keys(secretsOf(sensitive(factory, name))).length > 0)
    .map((name) => ({
      code: "invalid_factory",
      path: ["factory", "invocationSignature"],
      message: `The sensitive argument ${quote(name)} acts on the run, and no secret is stored. Leave out its defaults and choices, and the server's own apply.`,
    }));
}

/**
 * The operator's inputs with another Factory, which must be canonical.
 * @throws FactoryEmulatorConfigurationError if the scenario does not fit it.
 */
export function inputsWith(own: Inputs, given: FactoryDefinition): Inputs {
  const unstorable = newSecrets(given);
  if (unstorable.length > 0) throw new FactoryEmulatorConfigurationError(unstorable);
  const factory = withSecretsOf(own.factory, given);
  // The first Work has come, and the client has chosen its capacities.
  const { initialSubmissions: _, capacities: __, ...settings } = own.settings;
  const scenario = scenarioFor(factory, settings);
  const { model, issues } = own.model.replaced(factory, scenario);
  if (!model) throw new FactoryEmulatorConfigurationError(issues);
  return { ...own, factory, scenario, model };
}

/** @throws FactoryEmulatorConfigurationError if it was made on a server with other inputs. */
export function storedInputs(own: Inputs, { factory, of }: Replacement): Inputs {
  const others = (["factory", "scenario"] as const).filter((input) => !own.model.wasHashedAs(input, of[input]));
  if (others.length === 0) return inputsWith(own, parseFactory(factory));
  throw new FactoryEmulatorConfigurationError(
    others.map((input) => ({
      code: "checkpoint_mismatch",
      path: [`${input}Hash`],
      message: `The run began with another ${input === "factory" ? "Factory" : input}.`,
    })),
  );
}
