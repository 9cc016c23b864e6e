import type { Player } from "../../entries/state";

const SPEEDS = [0.01, 0.1, 1, 5, 15, 60, 300, 900, 3_600, 21_600, 86_400, 604_800];

/** The usual speeds, and the present one among them. */
export function speedsWith(speed: number): number[] {
  return [...new Set([...SPEEDS, speed])].sort((a, b) => a - b);
}

/** Within what is known, so that looking at a run never moves it on. */
export function seek(player: Player, atMs: number): void {
  const { startMs, endMs } = player.history$.getValue();
  const isEnd = Math.round(atMs) >= Math.max(endMs, player.clock$.getValue());
  // It rejects only if the player has failed or is disposed of, which its status says.
  player.seek(isEnd ? Infinity : Math.max(startMs, Math.round(atMs))).catch(() => {});
}

type Action = "toggle" | "back" | "forward" | "start" | "end" | "slower" | "faster";

/** What the buttons and their keys do. A server's clock is shared, so only Play, Pause and the speed touch it. */
export function transportOf(player: Player): Record<Action, () => Promise<void>> {
  const isServer = (): boolean => player.source$.getValue().kind === "server";
  const history = (): ReturnType<Player["history$"]["getValue"]> => player.history$.getValue();
  const nowMs = (): number => player.clock$.getValue();

  async function stopAt(atMs: number): Promise<void> {
    await Promise.all([isServer() || player.pause(), player.seek(atMs)]);
  }

  function changeSpeed(by: number): Promise<void> {
    const { speed } = player.status$.getValue();
    const speeds = speedsWith(speed);
    return player.setSpeed(speeds[speeds.indexOf(speed) + by] ?? speed);
  }

  return {
    toggle: () => (player.status$.getValue().isPlaying ? player.pause() : player.play()),
    back: () => stopAt(history().previousMs(nowMs()) ?? history().startMs),
    forward: () =>
      player.source$.getValue().kind === "emulation" ? player.step() : stopAt(history().nextMs(nowMs()) ?? Infinity),
    start: () => stopAt(history().startMs),
    end: () => stopAt(Infinity),
    slower: () => changeSpeed(-1),
    faster: () => changeSpeed(1),
  };
}
