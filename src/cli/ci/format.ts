import { Option } from "commander";
import { InputError } from "../../files";
import { print } from "../terminal/streams";
import { inputAnnotations } from "./github";

export function formatOption(...formats: string[]): Option {
  return new Option("--format <name>", "how to print the result (default: text)")
    .choices(["text", ...formats])
    .conflicts("json");
}

/** Under `--format github`, bad input is shown on the pull request too. */
export async function annotatingBadInput<T>(format: string | undefined, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    if (format === "github" && error instanceof InputError) await print(inputAnnotations(error));
    throw error;
  }
}
