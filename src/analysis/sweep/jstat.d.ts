// The package ships no types. These are the parts in use.
declare module "jstat" {
  const jStat: {
    tci(mean: number, alpha: number, deviation: number, count: number): [low: number, high: number];
    readonly normal: { inv(probability: number, mean: number, deviation: number): number };
    readonly studentt: { inv(probability: number, degreesOfFreedom: number): number };
  };
  export default jStat;
}
