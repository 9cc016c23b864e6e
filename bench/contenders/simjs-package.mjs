// The package is a browser bundle: it exports nothing, and puts itself on `window`.
globalThis.window = {};
await import("simjs");
export const simjs = globalThis.window.Sim;
Reflect.deleteProperty(globalThis, "window");
