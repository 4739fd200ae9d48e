// Calls to the HTTP API. Each gives an object with a `status`; "lost" if the service can't be reached.

import { queryString } from "../core/address.js";
import { announce } from "../core/events.js";
import { askForToken, authorization } from "./token.js";

export const LOST = { status: "lost", message: "Storyline can't be reached." };
const FAILED = { status: "internal_error", message: "Storyline failed on this request. Its log has the cause." };
const RETRIES = 10;

export const get = (path, query = {}) => outcome(send(`${path}?${queryString(query)}`));
export const post = (path, body) => outcome(send(path, body));

/** The response, or null if there was none. Waits for a token if the service wants one, and while it is busy. */
export async function send(path, body, retries = RETRIES) {
  const headers = authorization();
  const sent = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { headers, ...sent }).catch(() => null);
  if (response?.status === 429 && retries > 0) {
    await new Promise((resolve) => setTimeout(resolve, 1000 * (Number(response.headers.get("Retry-After")) || 1)));
    return send(path, body, retries - 1);
  }
  if (response?.status !== 401) return response;
  await askForToken(headers);
  return send(path, body);
}

export async function outcome(responding) {
  const response = await responding;
  const body = await response?.json().catch(() => undefined);
  if (body === undefined && response?.status === 500) return FAILED;
  if (body === undefined) {
    announce("failure");
    return LOST;
  }
  return { status: response.ok ? "ok" : "bad_request", message: body?.detail, ...body };
}

/** Wraps `work(isLatest, ...)`, which can then tell whether a later call has overtaken it. */
export function latestOnly(work) {
  let calls = 0;
  return (...given) => {
    const call = ++calls;
    return work(() => call === calls, ...given);
  };
}
