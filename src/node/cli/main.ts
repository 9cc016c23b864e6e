#!/usr/bin/env node
import { loadPrecompiledRun } from "./precompiled";

const args = process.argv.slice(2);
const { main } = args[0] === "run" ? loadPrecompiledRun(import.meta.url) : await import("./all-commands");
process.exitCode = await main(args);
