import type { ReactNode } from "react";
import { mountPage, pageData } from "../shared/page";
import { AxisCharts } from "./axis-charts";
import { DistributionCharts } from "./distribution-charts";
import type { PlanPageData, ReportTable } from "./report";

function Table({ title, columns }: ReportTable): ReactNode {
  const rows = [...(columns[0]?.cells.keys() ?? [])];
  const shown = columns.map((column, key) => ({ ...column, key, className: column.isNumber ? "number" : undefined }));
  return (
    <section className="card">
      <h2>{title}</h2>
      <div className="scrolls">
        <table>
          <thead>
            <tr>
              {shown.map(({ key, heading, className }) => (
                <th key={key} scope="col" className={className}>
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row}>
                {shown.map(({ key, cells, className }) => (
                  <td key={key} className={className}>
                    {cells[row]}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

/** The command's sentences put code between backticks. */
function withCode(text: string): ReactNode {
  return [...text.matchAll(/`([^`]+)`|[^`]+|`/g)].map(({ 0: part, 1: code, index }) =>
    code === undefined ? part : <code key={index}>{code}</code>,
  );
}

function Sentences({
  title,
  texts,
  className,
}: {
  title: string;
  texts: readonly string[];
  className?: string;
}): ReactNode {
  if (texts.length === 0) return null;
  return (
    <section className="card">
      <h2>{title}</h2>
      {texts.map((text) => (
        <p key={text} className={className}>
          {withCode(text)}
        </p>
      ))}
    </section>
  );
}

function PlanPage(data: PlanPageData): ReactNode {
  const { title, headline, conclusions, warnings, tables, assumptions, distributions, pointNames, sweep } = data;
  return (
    <main className="page">
      <header>
        <h1>{title}</h1>
        <p className="muted">{headline}</p>
      </header>
      <Sentences title="Conclusions" texts={conclusions} />
      <Sentences title="Notes" texts={warnings} className="notice warn" />
      <DistributionCharts distributions={distributions} pointNames={pointNames} />
      {sweep && <AxisCharts {...sweep} />}
      {tables.map((table) => (
        <Table key={table.title} {...table} />
      ))}
      <Sentences title="Assumed" texts={assumptions.map(({ message, mend }) => `${message} ${mend}`)} />
    </main>
  );
}

mountPage(<PlanPage {...pageData<PlanPageData>()} />);
