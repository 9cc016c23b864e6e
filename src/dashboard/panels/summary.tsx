import type { ReactNode } from "react";
import { durationText, numberText, percentText, View } from "../../react";
import type { Totals } from "./totals";

interface TableProps<Row> {
  readonly title: string;
  readonly rows: readonly Row[];
  /** By heading. The first names the row, and the others are figures. */
  readonly columns: Readonly<Record<string, (row: Row) => ReactNode>>;
}

function Table<Row>({ title, rows, columns }: TableProps<Row>): ReactNode {
  const [[heading, nameOf] = ["", String], ...figures] = Object.entries(columns);
  if (rows.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do
    <div className="scrolls" tabIndex={0}>
      <table aria-label={title}>
        <thead>
          <tr>
            <th>{heading}</th>
            {figures.map(([name]) => (
              <th key={name} className="number">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={String(nameOf(row))}>
              <th scope="row">{nameOf(row)}</th>
              {figures.map(([name, cell]) => (
                <td key={name} className="number">
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function count(value: number): ReactNode {
  return value === 0 ? <span className="muted">0</span> : numberText(value);
}

function Tables({ totals }: { totals: Totals }): ReactNode {
  const idle = totals.workstations.filter(({ dispatches }) => dispatches === 0).map(({ name }) => name);
  return (
    <>
      <Table
        title="Workstations"
        rows={totals.workstations.filter(({ dispatches }) => dispatches > 0)}
        columns={{
          Workstation: ({ name }) => name,
          Dispatches: ({ dispatches }) => count(dispatches),
          Accepted: ({ outcomes }) => count(outcomes.ACCEPTED),
          Continued: ({ outcomes }) => count(outcomes.CONTINUE),
          Rejected: ({ outcomes }) => count(outcomes.REJECTED),
          Failed: ({ outcomes }) => count(outcomes.FAILED),
          "Mean wait": ({ waitMs }) => durationText(waitMs.mean),
          "p95 wait": ({ waitMs }) => durationText(waitMs.p95),
          Busy: ({ busyMs }) => durationText(busyMs),
        }}
      />
      {idle.length > 0 && <p className="muted">Never fired: {idle.join(", ")}.</p>}
      <div className="columns summary-columns">
        <Table
          title="Work types"
          rows={totals.workTypes}
          columns={{
            "Work type": ({ name }) => name,
            Finished: ({ finished }) => count(finished),
            Unfinished: ({ unfinished }) => count(unfinished),
            "Mean lead time": ({ finished, unfinished, leadTimeMs }) =>
              finished + unfinished > 0 ? durationText(leadTimeMs.mean) : "–",
            p95: ({ finished, unfinished, leadTimeMs }) =>
              finished + unfinished > 0 ? durationText(leadTimeMs.p95) : "–",
          }}
        />
        <Table
          title="Pool use"
          rows={totals.resources}
          columns={{
            Pool: ({ name }) => name,
            Capacity: ({ capacity }) => count(capacity),
            Peak: ({ peak }) => count(peak),
            Utilization: ({ utilization }) => percentText(utilization),
          }}
        />
      </div>
    </>
  );
}

export function SummaryPanel({ totals }: { totals: Totals }): ReactNode {
  const { assumptions = [] } = totals;
  return (
    <View title="Summary" aside="The whole run, wherever the scrubber is">
      <Tables totals={totals} />
      {assumptions.length > 0 && (
        <div className="findings">
          <h3>Assumed</h3>
          {assumptions.map(({ message, mend }) => (
            <p key={message}>
              {message} <span className="muted">{mend}</span>
            </p>
          ))}
        </div>
      )}
    </View>
  );
}
