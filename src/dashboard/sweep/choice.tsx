import type { ReactNode } from "react";

/** As many as there are colours. */
export const MOST_LINES = 8;

interface ChoiceProps {
  readonly label: string;
  readonly options: readonly (string | number)[];
  readonly chosen: number;
  onChoose(index: number): void;
}

export function Choice({ label, options, chosen, onChoose }: ChoiceProps): ReactNode {
  return (
    <label className="row">
      {label}
      <select value={options[chosen]} onChange={({ target }) => onChoose(target.selectedIndex)}>
        {options.map((option) => (
          <option key={option} value={option}>
            {option}
          </option>
        ))}
      </select>
    </label>
  );
}
