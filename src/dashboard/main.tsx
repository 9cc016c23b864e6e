import { mountPage } from "./shared/page";

mountPage(<main className="page" />);
