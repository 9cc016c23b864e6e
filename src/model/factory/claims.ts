import type { FactoryResource } from "./definition";
import type { Schedule } from "./schedule";

export interface Pool {
  readonly index: number;
  readonly name: string;
  readonly capacity: number;
}

export interface Claim {
  readonly pool: Pool;
  readonly units: number;
}

export interface Claims {
  /** As events list them: the station's, then its worker's. */
  readonly listedClaims: readonly Claim[];
  /** One per pool. */
  readonly claims: readonly Claim[];
}

/** Those for more than a pool holds. A controller's timer runs without a dispatch, and so claims nothing. */
export function impossibleClaimsOf({ claims, schedule }: Claims & { schedule: Schedule | undefined }): Claim[] {
  return schedule?.kind === "controller" ? [] : claims.filter(({ pool, units }) => units > pool.capacity);
}

function sumByPool(claims: readonly Claim[]): Claim[] {
  const sums = new Map<Pool, number>();
  for (const { pool, units } of claims) sums.set(pool, (sums.get(pool) ?? 0) + units);
  return [...sums].map(([pool, units]) => ({ pool, units }));
}

/** A pool that both name counts once, at the larger amount. */
function mergeClaims(ofStation: readonly Claim[], ofWorker: readonly Claim[]): readonly Claim[] {
  if (ofWorker.length === 0) return ofStation;
  const most = new Map<Pool, number>();
  for (const { pool, units } of [...sumByPool(ofStation), ...sumByPool(ofWorker)]) {
    most.set(pool, Math.max(units, most.get(pool) ?? 0));
  }
  return [...most].map(([pool, units]) => ({ pool, units }));
}

/** What a station's dispatch holds. A claim on a pool that `poolNamed` does not know is left out. */
export function compileClaims(
  ofStation: readonly FactoryResource[] | undefined,
  ofWorker: readonly FactoryResource[] | undefined,
  poolNamed: (name: string) => Pool | undefined,
): Claims {
  const resolve = (claims: readonly FactoryResource[] = []): Claim[] =>
    claims.flatMap(({ name, capacity }) => {
      const pool = poolNamed(name);
      return pool ? [{ pool, units: capacity }] : [];
    });
  const listedClaims = mergeClaims(resolve(ofStation), resolve(ofWorker));
  return { listedClaims, claims: sumByPool(listedClaims) };
}
