import factory from "factory-emulator/examples/customer-support.factory.json";
import { FactoryGraph, PlayerControls, Timeline, WorkList } from "factory-emulator/react";
import { createPlayer } from "factory-emulator/state";
import { createRoot } from "react-dom/client";

const scenario = { arrivals: [{ every: "40s", count: 20, work: { workType: "ticket" } }] };
const player = createPlayer({ factory, scenario, speed: 60 }); // or { recording }, or { url }
const views = [PlayerControls, FactoryGraph, Timeline, WorkList];
createRoot(document.body).render(views.map((View) => <View key={View.name} player={player} />));
player.play();
