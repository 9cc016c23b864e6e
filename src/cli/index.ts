export { countText } from "./terminal/format";
