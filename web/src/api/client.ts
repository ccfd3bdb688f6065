import { useLayoutEffect, useState } from "preact/hooks";

import { queryString, type Parameters } from "../navigation/links";
import { currentVisit } from "../navigation/router";
import type { Replies } from "./types";

/** A request's address, which remembers the type of its reply. */
export type Endpoint<Reply> = string & { reply?: Reply };

export function endpoint<Route extends keyof Replies>(
  route: Route,
  parameters: Parameters = {},
): Endpoint<Replies[Route]> {
  return `api/v1/${route}${queryString(parameters)}`;
}

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

const refusalListeners = new Set<() => void>();

/** Whether any request has been refused for want of a login. */
export function useIsSignedOut() {
  const [isSignedOut, setIsSignedOut] = useState(false);
  useLayoutEffect(() => {
    const listener = () => setIsSignedOut(true);
    refusalListeners.add(listener);
    return () => void refusalListeners.delete(listener);
  }, []);
  return isSignedOut;
}

const FRESH_MILLISECONDS = 10_000;
const MOST_KEPT_CHARACTERS = 32 << 20;
const kept = new Map<string, { reply: unknown; time: number; characters: number }>();
let keptCharacters = 0;

/** A recent reply. Back and Forward take one of any age, so that a page returns as it was left. */
export function recall<Reply>(address: Endpoint<Reply>) {
  const entry = kept.get(address);
  const isUsable = entry && (currentVisit().isReturn || Date.now() - entry.time < FRESH_MILLISECONDS);
  return isUsable ? (entry.reply as Reply) : undefined;
}

function keep(address: string, reply: unknown, characters: number) {
  forget(address);
  for (const oldest of kept.keys()) {
    if (keptCharacters + characters <= MOST_KEPT_CHARACTERS) break;
    forget(oldest);
  }
  kept.set(address, { reply, time: Date.now(), characters });
  keptCharacters += characters;
}

function forget(address: string) {
  keptCharacters -= kept.get(address)?.characters ?? 0;
  kept.delete(address);
}

/** Fails with an `ApiError`. Aborting also stops the work on the server. */
export async function get<Reply>(address: Endpoint<Reply>, signal?: AbortSignal): Promise<Reply> {
  const { reply, characters } = await request(address, { signal });
  if (reply.complete !== false) keep(address, reply, characters);
  return reply;
}

export async function request(address: string, options: RequestInit) {
  let response, text, reply;
  try {
    response = await fetch(address, options);
    text = await response.text();
  } catch {
    throw new ApiError("unreachable", "Check your connection, and that nearmiss serve is still running.");
  }
  try {
    reply = response.status === 204 ? {} : JSON.parse(text);
  } catch {
    throw new ApiError(
      "unreadable",
      `The reply (HTTP ${response.status}) did not come from the API. Check any proxy in between.`,
    );
  }
  if (response.status === 401) refusalListeners.forEach((listener) => listener());
  if (!response.ok)
    throw new ApiError(reply?.error?.code, reply?.error?.message ?? `HTTP ${response.status}`);
  return { reply, characters: text.length };
}
