import type { KeyboardEvent, MouseEvent } from "react";

/** For a part of the page in which a double click, or a key that is held down, must count as one press. */
export const SINGLE_PRESSES = {
  onClickCapture(event: MouseEvent): void {
    if (event.detail < 2 || !(event.target instanceof HTMLButtonElement)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  onKeyDownCapture(event: KeyboardEvent): void {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  },
};
