import "./shared/base.css";
import "./dashboard.css";
import { livePage } from "./live/live-page";
import { Contained } from "./panels/panel";
import type { ReportData } from "./report/data";
import { reportPage } from "./report/report-page";
import { mountPage, pageData } from "./shared/page";

const data = pageData<ReportData | { mode: "live" }>();
mountPage(<Contained name="run">{data.mode === "live" ? livePage() : reportPage(data)}</Contained>);
