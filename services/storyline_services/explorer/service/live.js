// The live line. A story doesn't change under its reader: a newer snapshot is offered, unless it is awaited.

import { button, fill, h } from "../core/dom.js";
import { announce, on } from "../core/events.js";
import { count, duration, plural } from "../core/format.js";
import { get, latestOnly } from "./api.js";

const POLL_MS = 2000;
const AWAITING_POLL_MS = 300;

let shown; // the id of the snapshot that the page shows; null if there is none
let awaiting = false;
let failed = false;
let poll;

/** Has the page follow the snapshots until one holds all that was published. */
export function awaitSnapshot() {
  awaiting = true;
  poll();
}

export function mountLive(line, banner) {
  const words = h("span");
  const update = button(".link", "Update", () => refresh(newest), { hidden: true });
  let timer, newest;
  fill(line, h("span.dot"), words, update);

  function refresh(id) {
    [shown, failed, update.hidden] = [id, false, true];
    announce("data");
  }

  poll = latestOnly(async (isLatest) => {
    const status = await get("status");
    if (!isLatest()) return;
    clearTimeout(timer);
    timer = setTimeout(poll, awaiting ? AWAITING_POLL_MS : POLL_MS);
    banner.hidden = status.status !== "lost";
    line.dataset.state = status.status !== "ok" ? "lost" : status.current ? "current" : "building";
    fill(words, status.status === "ok" ? describe(status) : status.status === "lost" ? "Offline" : status.message);
    if (status.status !== "ok") return;
    newest = status.snapshot?.id ?? null;
    if (shown === undefined) shown = newest;
    if (failed || (newest !== shown && (awaiting || shown === null))) refresh(newest);
    update.hidden = newest === shown;
    awaiting &&= !status.current;
  });

  on("failure", () => {
    failed = true;
    banner.hidden = false;
  });
  on("answer", (answer) => {
    if (answer?.reply.status === "not_ready") shown = null;
    else shown = answer?.reply.snapshot?.id ?? shown;
  });
  poll();
}

function describe({ posts, entities, snapshot, current }) {
  const read = `${plural(posts.stored, "post")} read`;
  if (!snapshot) return current ? read : `${read} · building the first snapshot`;
  const old = duration((Date.now() - new Date(snapshot.built)) / 1000);
  return `${read} · ${count(entities)} entities · snapshot ${old} old${current ? "" : ", building the next"}`;
}
