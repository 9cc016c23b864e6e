import type { Estimate } from "../../analysis";
import { countText } from "../../common";
import { durationText, percentText } from "../terminal/format";

export const NONE = "-";

/** Three significant digits, and every whole one. */
export function amountText(amount: number): string {
  return amount >= 100 ? countText(Math.round(amount)) : String(Number(amount.toPrecision(3)));
}

/** How one kind of quantity is written. A margin is rough, and gets fewer digits. */
export interface Notation {
  mean(value: number): string;
  margin(value: number): string;
}

export const AMOUNT: Notation = { mean: amountText, margin: (amount) => amountText(Number(amount.toPrecision(2))) };
export const DURATION: Notation = {
  mean: durationText,
  margin(ms) {
    const unitMs = [3_600_000, 60_000, 1_000, 100].find((unitMs) => ms >= 10 * unitMs) ?? 1;
    return durationText(Math.round(ms / unitMs) * unitMs);
  },
};

export function meanText(figure: Estimate | null | undefined, notation: Notation): string {
  if (!figure) return NONE;
  const margin = Math.max(figure.high - figure.mean, figure.mean - figure.low);
  return notation.mean(figure.mean) + (margin > 0 ? ` ±${notation.margin(margin)}` : "");
}

/** A share's interval is lopsided near its ends, so both ends are shown. */
export function shareText(figure: Estimate | null | undefined): string {
  if (!figure) return NONE;
  const [low, high] = [Math.round(100 * figure.low), Math.round(100 * figure.high)];
  return low === high
    ? percentText(figure.mean)
    : `${percentText(figure.mean)} (${low}${low < 0 ? " to " : "-"}${high}%)`;
}
