import { copyJson } from "../common";
import { type FactoryRoute, type FactoryWorkstation, isObserved, placeId, type ScenarioSelector } from "../model";
import type { MockInput, MockWorker } from "./mock-file";

function allows(wanted: string | undefined, actual: string | undefined): boolean {
  return wanted === undefined || wanted === actual;
}

/** What the hosted runtime calls an input of a dispatch. */
function bindingName(input: FactoryRoute, { name, inputs = [] }: FactoryWorkstation): string {
  const parentType = inputs.find(isObserved)?.guards?.[0]?.parentInput;
  const parent = inputs.find((other) => other.workType === parentType && !isObserved(other));
  return input === parent ? "parent" : `${placeId(input.workType, input.state)}:to:${name}`;
}

function inputsFor({ workType, state, inputName }: MockInput, station: FactoryWorkstation): FactoryRoute[] {
  return (station.inputs ?? []).filter(
    (input) =>
      allows(workType, input.workType) && allows(state, input.state) && allows(inputName, bindingName(input, station)),
  );
}

/** Whether a selector looks at the Work itself. The other fields are known of a station beforehand. */
export function asksOfWork({ workId, traceId, channel, payloadHash }: MockInput): boolean {
  return (workId ?? traceId ?? channel ?? payloadHash) !== undefined;
}

/** An entry's selectors at one station, as a scenario writes them. A dispatch matches if it meets any. */
export function mockSelectors(
  { workerName, workstationName, workInputs = [] }: MockWorker,
  station: FactoryWorkstation,
  worker: string | undefined,
): ScenarioSelector[] {
  const workstation = station.name;
  if (!allows(workerName, worker) || !allows(workstationName, workstation)) return [];
  if (workInputs.some((input) => inputsFor(input, station).length === 0)) return [];
  const asking = workInputs.find(asksOfWork);
  if (!asking) return [{ workstation }];
  const { workId, traceId, channel, payloadHash } = asking;
  const tags = channel === undefined ? undefined : { channel };
  return inputsFor(asking, station)
    .filter((input) => !isObserved(input))
    .map(({ workType, state }) =>
      copyJson({ workstation, input: { workType, state, workId, traceId, tags, payloadHash } }),
    );
}
