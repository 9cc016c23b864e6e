import { type FactoryEvent, replayFactoryEmulatorSubmissions } from "../../events";
import { type FactoryDefinition, isFinishedType, parseFactory, placeId } from "../../model";
import type { FactoryEmulatorSessionWork } from "../session/history";
import { createFactoryEmulatorSession } from "../session/session";
import type { FactoryEmulatorSessionState } from "../session/state";
import type {
  FactoryEmulatorRuntimeReference,
  FactoryEmulatorRuntimeReferenceSemantics,
  FactoryEmulatorRuntimeReferenceTick,
} from "./reference";

type Batch = readonly FactoryEvent[];
type Entries = readonly FactoryEmulatorSessionWork[];

interface Receipt {
  readonly batches: readonly Batch[];
  readonly state: FactoryEmulatorSessionState;
}

async function* runUntilIdle({ factory, scenario }: FactoryEmulatorRuntimeReference): AsyncGenerator<Receipt> {
  // The receipts already hold every batch, so the sink keeps nothing.
  const session = createFactoryEmulatorSession({ factory, scenario, sink: { write: () => Promise.resolve() } });
  yield await session.start();
  for (
    let receipt = await session.advanceToNext();
    receipt.status !== "idle";
    receipt = await session.advanceToNext()
  ) {
    yield receipt;
  }
}

function dispatchChoices(entries: Entries): string[] {
  const active = entries.filter(({ phase }) => phase === "active");
  const names = new Map(active.map(({ tokenId, submissionId }) => [tokenId, submissionId]));
  return active
    .flatMap(({ dispatch }) => dispatch ?? [])
    .map(({ workstation, inputTokenIds }) => `${workstation}:${inputTokenIds.flatMap((id) => names.get(id) ?? [])}`);
}

function consumedWork(responses: readonly FactoryEvent[], entries: Entries): string[] {
  const firstNames = new Map<string, string>();
  for (const { workId, submissionId } of entries) if (!firstNames.has(workId)) firstNames.set(workId, submissionId);
  return responses.flatMap(({ context }) => context.workIds ?? []).flatMap((workId) => firstNames.get(workId) ?? []);
}

function finishedPlaces({ workTypes = [] }: FactoryDefinition): Set<string> {
  return new Set(
    workTypes.flatMap(({ name, states }) =>
      states.filter(({ type }) => isFinishedType(type)).map((state) => placeId(name, state.name)),
    ),
  );
}

function semanticsOf(
  batch: Batch,
  history: Batch,
  entries: Entries,
  finished: ReadonlySet<string>,
): FactoryEmulatorRuntimeReferenceSemantics {
  const responses = batch.filter((event) => event.type === "DISPATCH_RESPONSE");
  return {
    dispatchChoices: dispatchChoices(entries).sort(),
    consumedWork: consumedWork(responses, entries).sort(),
    outcomes: responses.map(({ payload }) => payload.outcome).sort(),
    routes: responses
      .flatMap(({ payload }) => payload.outputWork ?? [])
      .map(({ workTypeName, state, payload }) => `${workTypeName}:${state?.name}:${JSON.stringify(payload)}`)
      .sort(),
    terminalStates: entries
      .map(({ workType, state }) => placeId(workType, state))
      .filter((place) => finished.has(place))
      .sort(),
    replayProjection: replayFactoryEmulatorSubmissions(history)
      .map(({ submissionId, workType, state }) => `${submissionId}:${workType}:${state}`)
      .sort(),
  };
}

/** The ticks that a fresh session shows for a reference's Factory and scenario. The default limits bound the run. */
export async function observeTicks(
  reference: FactoryEmulatorRuntimeReference,
): Promise<FactoryEmulatorRuntimeReferenceTick[]> {
  const ticks: FactoryEmulatorRuntimeReferenceTick[] = [];
  const finished = finishedPlaces(parseFactory(reference.factory));
  let history: Batch = [];
  for await (const { batches, state } of runUntilIdle(reference)) {
    const entries = state.lifecycle === "pre-start" ? [] : state.works;
    for (const batch of batches) {
      history = history.concat(batch);
      const eventKinds = batch.map(({ type }) => type);
      ticks.push({ logicalTick: ticks.length, eventKinds, semantics: semanticsOf(batch, history, entries, finished) });
    }
  }
  return ticks;
}
