#!/usr/bin/env node
import { exitCodeOf } from "./exit";
import { runProgram } from "./program";

process.exitCode = await exitCodeOf(() => runProgram(process.argv.slice(2)));
