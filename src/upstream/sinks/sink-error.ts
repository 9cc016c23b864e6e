export type FactoryEventSinkErrorCode =
  | "invalid_capacity"
  | "closed"
  | "empty_batch"
  | "capacity_exceeded"
  | "duplicate_event_id"
  | "invalid_event_order"
  | "mixed_factory_identity"
  | "mixed_session_identity"
  | "invalid_recording";

/** A sink's refusal. No event of the refused batch was kept. */
export class FactoryEventSinkError extends Error {
  override readonly name = "FactoryEventSinkError";

  constructor(
    readonly code: FactoryEventSinkErrorCode,
    message: string,
  ) {
    super(message);
  }
}
