import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import { getOwn } from "../../common";
import { type GuardedWork, payloadText } from "../factory/guards/guard";
import type { Station } from "../factory/net";
import type { InputSelector } from "./scenario";

export type WorkTest = (input: GuardedWork) => boolean;

/** The slots of a station's consumed inputs that have the selector's type and state. */
export function slotsFor({ workType, state }: InputSelector, { inputs }: Station): number[] {
  return inputs.flatMap((place, slot) =>
    (workType ?? place.workType.name) === place.workType.name && (state ?? place.state) === place.state ? [slot] : [],
  );
}

function payloadHashOf(input: GuardedWork): string {
  return `sha256:${bytesToHex(sha256(payloadText(input)))}`;
}

/** What a selector asks of the Work itself, beyond its place; undefined if nothing. */
export function workTest({ name, workId, traceId, tags = {}, payloadHash }: InputSelector): WorkTest | undefined {
  const tests = Object.entries(tags).map(
    ([key, value]): WorkTest =>
      ({ work }) =>
        getOwn(work.tags, key) === value,
  );
  if (name !== undefined) tests.push(({ work }) => work.name === name);
  if (workId !== undefined) tests.push(({ work }) => work.workId === workId);
  if (traceId !== undefined) tests.push(({ work }) => work.traceId === traceId);
  if (payloadHash !== undefined) tests.push((input) => payloadHashOf(input) === payloadHash);
  return tests.length > 1 ? (input) => tests.every((test) => test(input)) : tests[0];
}

/** What a selector asks of the Work, as texts to look it up by. Work that passes it has them all among its own. */
export function selectorTerms({ name, workId, traceId, tags = {}, payloadHash }: InputSelector): string[] {
  const terms = Object.entries(tags).map(([key, value]) => `tag ${key}=${value}`);
  if (name !== undefined) terms.push(`name ${name}`);
  if (workId !== undefined) terms.push(`work ${workId}`);
  if (traceId !== undefined) terms.push(`trace ${traceId}`);
  if (payloadHash !== undefined) terms.push(payloadHash);
  return terms;
}

export function workTerms(input: GuardedWork, hashesPayload: boolean): string[] {
  const { name, workId, traceId, tags } = input.work;
  return selectorTerms({ name, workId, traceId, tags, payloadHash: hashesPayload ? payloadHashOf(input) : undefined });
}
