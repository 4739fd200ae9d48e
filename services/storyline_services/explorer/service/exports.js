// Saves what the page shows as a file, or copies its address.

import { queryString, question } from "../core/address.js";
import { button, h } from "../core/dom.js";
import { announce } from "../core/events.js";
import { toast } from "../core/notices.js";
import { get, LOST, outcome, send } from "./api.js";

const POST_FORMATS = { csv: "Every post (CSV)", jsonl: "Every post (JSON Lines)", parquet: "Every post (Parquet)" };
const STORY_FORMATS = { html: "Report (HTML)", svg: "Picture (SVG)", json: "Data (JSON)", ...POST_FORMATS };
const GRAPH_FORMATS = { gexf: "GEXF", graphml: "GraphML" };

export function shareButtons(title, { snapshot }) {
  const story = Object.entries(STORY_FORMATS).map(([format, label]) =>
    button(".quiet", label, async () => {
      await save(`${title}.${format}`, send(`exports/story?format=${format}`, question()));
      const latest = (await get("status")).snapshot;
      if (!latest || latest.id === snapshot.id) return;
      announce("data");
      toast("New posts came in. The file has the story as it is now, and so does the page.");
    }));
  const menu = exportMenu("", story, h("p.muted", null, "The whole graph, for Gephi"), graphButtons(".quiet"));
  // Browsers have a clipboard only on loopback and HTTPS.
  return h("div.row", null, isSecureContext && button("", "Copy link", copyLink), menu);
}

/** Saves every post of a selection, or the graph of its accounts. */
export function postsMenu(selection, size = "") {
  const choices = (subject, formats) => Object.entries(formats).map(([format, label]) =>
    button(".quiet", label, () => save(`${subject}.${format}`, send(`exports/${subject}?${queryString({ ...selection, format })}`))));
  return exportMenu(size, choices("posts", POST_FORMATS), h("p.muted", null, "Their accounts, for Gephi"), choices("accounts", GRAPH_FORMATS));
}

function exportMenu(size, ...choices) {
  const close = () => (menu.open = false);
  const menu = h("details.menu", {
    onfocusout: (event) => menu.contains(event.relatedTarget) || close(),
    onkeydown: (event) => event.key === "Escape" && close(),
  }, h(`summary.button${size}`, null, "Export"), h("div.card", { tabindex: -1, onclick: close }, choices));
  return menu;
}

/** For an entity's neighbourhood, or else the whole graph. */
export function graphButtons(selector, entity) {
  return Object.entries(GRAPH_FORMATS).map(([format, label]) => button(selector, label, () =>
    save(`${entity?.name ?? "graph"}.${format}`, send(`exports/graph?${queryString({ entity: entity?.id, format })}`))));
}

async function save(name, responding) {
  const response = await responding;
  if (!response?.ok) return toast((await outcome(response)).message);
  const file = await response.blob().catch(() => null);
  if (!file) return toast(LOST.message);
  const href = URL.createObjectURL(file);
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

async function copyLink() {
  await navigator.clipboard.writeText(location.href);
  toast("The link is copied. It holds the whole question.");
}
