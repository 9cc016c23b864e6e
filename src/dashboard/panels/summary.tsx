import { useStateObservable } from "@react-rxjs/core";
import { type ReactNode, useMemo } from "react";
import type { BlockedWork } from "../..";
import type { Summary } from "../../entries/analysis";
import { entryOf, placeName } from "../model/history";
import { reasonText, type Totals } from "../model/run";
import { useStore } from "../model/store";
import { counted, durationText, numberText, percentText } from "../shared/format";
import { Panel } from "./panel";

interface TableProps<Row> {
  readonly title: string;
  readonly rows: readonly Row[];
  /** By heading. The first names the row, and the others are figures. */
  readonly columns: Readonly<Record<string, (row: Row) => ReactNode>>;
}

type Expectation = NonNullable<Summary["expect"]>[number];

const MAX_GROUPS = 12;
const MAX_NAMES = 3;

function Table<Row>({ title, rows, columns }: TableProps<Row>): ReactNode {
  const [[heading, nameOf] = ["", String], ...figures] = Object.entries(columns);
  if (rows.length === 0) return null;
  return (
    <div className="scrolls">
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

function expectedText({ expected }: Expectation): string {
  if (typeof expected !== "object") return String(expected);
  return expected.max === undefined ? `at least ${expected.min ?? 0}` : `${expected.min ?? 0} to ${expected.max}`;
}

function verdict({ met }: Expectation): ReactNode {
  return <span className={met ? "badge good" : "badge bad"}>{met ? "met" : "not met"}</span>;
}

function Waiting({ blocked }: { blocked: readonly BlockedWork[] }): ReactNode {
  const groups = useMemo(() => {
    const byCause = new Map<string, BlockedWork[]>();
    for (const work of blocked) entryOf(byCause, `${placeName(work)}: ${reasonText(work)}`, () => []).push(work);
    return [...byCause].sort(([, a], [, b]) => b.length - a.length);
  }, [blocked]);
  if (groups.length === 0) return null;
  return (
    <div className="findings">
      <h3>Waiting at the end</h3>
      {groups.slice(0, MAX_GROUPS).map(([cause, works]) => (
        <p key={cause}>
          <b>
            {numberText(works.length)} in {cause}
          </b>{" "}
          (
          {works
            .slice(0, MAX_NAMES)
            .map(({ name }) => name)
            .join(", ")}
          {works.length > MAX_NAMES && ", …"})<span className="muted">{works[0]?.detail}</span>
        </p>
      ))}
      {groups.length > MAX_GROUPS && <p>And {counted(groups.length - MAX_GROUPS, "smaller group")}.</p>}
    </div>
  );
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
            "Mean lead time": ({ finished, leadTimeMs }) => (finished > 0 ? durationText(leadTimeMs.mean) : "–"),
            p95: ({ finished, leadTimeMs }) => (finished > 0 ? durationText(leadTimeMs.p95) : "–"),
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
        <Table
          title="Expectations"
          rows={totals.expect ?? []}
          columns={{
            Expectation: ({ subject }) => subject,
            Expected: expectedText,
            Actual: ({ actual }) => String(actual),
            Result: verdict,
          }}
        />
      </div>
    </>
  );
}

export function SummaryPanel(): ReactNode {
  const { totals } = useStateObservable(useStore().run$);
  const { blocked = [], assumptions = [] } = totals;
  return (
    <Panel title="Summary" aside="The whole run, wherever the scrubber is">
      <Tables totals={totals} />
      <Waiting blocked={blocked} />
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
    </Panel>
  );
}
