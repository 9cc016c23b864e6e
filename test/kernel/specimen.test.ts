import { tap } from "rxjs";
import { expect, test, vi } from "vitest";
import { keepCompiledCode } from "../../src/kernel/specimen";
import { emulate } from "../../src/run/emulate";

test("only the first large run leaves a specimen, which makes each usual event and then stays idle", async () => {
  const steps = [];
  const ended = vi.fn();
  const start = vi.fn((options) => emulate(options).pipe(tap({ next: (step) => steps.push(step), finalize: ended })));

  keepCompiledCode(9_999, start);
  expect(start).not.toHaveBeenCalled();

  keepCompiledCode(10_000, start);
  keepCompiledCode(10_000, start);
  await vi.waitFor(() => expect(steps.at(-1)?.status).toBe("idle"));

  expect(start).toHaveBeenCalledOnce();
  expect(ended).not.toHaveBeenCalled();
  const types = steps.flatMap(({ events }) => events.map(({ type }) => type));
  expect(types.slice(-3)).toEqual(["WORK_REQUEST", "DISPATCH_REQUEST", "DISPATCH_RESPONSE"]);
});
