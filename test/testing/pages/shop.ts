// A page whose run takes real time, as a user would wire it to the bridge.
import { tap } from "rxjs";
import factory from "../../../fixtures/bakery/factory.json";
import { PlaybackScheduler } from "../../../schedulers";
import { emulate } from "../../../src";
import { installBridge } from "../../../src/testing";

const output = document.body.appendChild(document.createElement("output"));
const button = document.body.appendChild(document.createElement("button"));
const loaves = (count) => ({ arrivals: [{ every: "30s", count, work: { workType: "loaf" } }] });

const bridge = installBridge({
  scenarios: { calm: { description: "One loaf", scenario: loaves(1) }, rush: { scenario: loaves(6) } },
  run: ({ scenario }, commands$) =>
    emulate({ factory, scenario, commands$, scheduler: new PlaybackScheduler({ speed: 1000 }) }).pipe(
      tap(({ snapshot }) => output.replaceChildren(`${snapshot.counts["loaf:complete"]} sold`)),
    ),
});

button.textContent = "Order";
button.onclick = () =>
  bridge.track(
    fetch("order").then(() => bridge.send({ type: "submit", submission: { name: "rye", workType: "loaf" } })),
  );
