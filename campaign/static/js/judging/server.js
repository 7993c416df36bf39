// Requests to the track's API. Each is repeated until the server itself answers it.

import { $, screen } from "./page.js";

const base = new URL("..", new URL(screen.dataset.next, location.href));
const PATIENCE = 20_000, LONGEST_PAUSE = 5_000;

export const connection = Object.assign(new EventTarget(), { state: "up" });

export class Refusal extends Error {
  constructor(status, answer) {
    super(answer.detail);
    Object.assign(this, { status, fields: answer.fields ?? {} });
  }
}

function report(state) {
  if (state === connection.state) return;
  connection.state = state;
  $("offline").hidden = state !== "down";
  $("signed-out").hidden = state !== "signed-out";
  connection.dispatchEvent(new Event(state));
  connection.dispatchEvent(new Event("change"));
}

function pause(milliseconds) {
  return new Promise((resolve) => {
    const over = new AbortController();
    const wake = () => { over.abort(); resolve(); };
    setTimeout(wake, milliseconds);
    for (const [target, name] of [[window, "online"], [window, "focus"], [connection, "up"]]) {
      target.addEventListener(name, wake, { signal: over.signal });
    }
  });
}

async function attempt(path, body, patience) {
  // Signing in again changes the token, so it is read for every request.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  const sending = body && { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json", "X-CSRFToken": token } };
  try {
    const response = await fetch(new URL(path, base), { ...sending, redirect: "error", signal: AbortSignal.timeout(patience) });
    // A proxy's or a hotspot's page is not JSON, and so counts as no answer.
    const answer = response.status === 204 ? {} : await response.json();
    if (response.status === 401 || answer.detail?.startsWith("CSRF")) return { state: "signed-out" };
    if (response.ok) return { state: "up", answer };
    if ([400, 403, 404, 409].includes(response.status)) return { state: "up", refusal: new Refusal(response.status, answer) };
  } catch { /* No answer. */ }
  return { state: "down" };
}

/** The answer to a GET or, given a body, a POST. It throws only a `Refusal`. */
export async function ask(path, body) {
  for (let tries = 1; ; tries++) {
    const { state, answer, refusal } = await attempt(path, body, PATIENCE * Math.min(tries, 4));
    report(state);
    if (refusal) throw refusal;
    if (answer) return answer;
    await pause(Math.min(500 * tries, LONGEST_PAUSE));
  }
}
