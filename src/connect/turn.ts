import { Observable, of } from "rxjs";

/**
 * Whether this reader may keep a stream open, for as long as it is subscribed. A browser has six connections to a
 * host for all its tabs, so one tab holds a stream and the others ask for what is new. Where tabs cannot agree on
 * which, as on a page that is not served securely, none holds one.
 */
export function mayHoldStream(server: string): Observable<boolean> {
  if (typeof location === "undefined") return of(true);
  return new Observable((subscriber) => {
    const released = new Promise<void>((release) => subscriber.add(() => release()));
    const hold = (lock: unknown): Promise<void> | undefined => {
      subscriber.next(lock !== null);
      return lock ? released : undefined;
    };
    if (!navigator.locks) hold(null);
    else navigator.locks.request(`factory-emulator ${server}`, { ifAvailable: true }, hold).catch(() => hold(null));
  });
}
