// The side panel. The address says what it shows: a hop, an entity, topics, some posts or a name to label.

import { show, view } from "../core/address.js";
import { fill, h } from "../core/dom.js";
import { on } from "../core/events.js";
import { iconButton } from "../core/icons.js";
import { focusOpener } from "../core/navigation.js";
import { latestOnly } from "../service/api.js";
import { entityPanel } from "./entity.js";
import { directPanel, hopPanel } from "./hop.js";
import { labellingPanel } from "./namesakes.js";
import { searchPanel } from "./search.js";
import { selectionPanel } from "./selection.js";
import { topicPanel, topicsPanel } from "./topic.js";

export function mountPanel(element, shade) {
  let answer = null;
  const narrow = matchMedia("(max-width: 68rem)"); // where the panel covers the page
  const keepFocusIn = () =>
    document.querySelectorAll(".masthead, .reading").forEach((each) => (each.inert = narrow.matches && !element.hidden));
  narrow.addEventListener("change", keepFocusIn);
  const draw = latestOnly(async (isLatest, moved) => {
    const panel = await contentOf(view(), answer);
    if (!isLatest()) return;
    const hadFocus = element.contains(document.activeElement);
    element.hidden = !panel;
    keepFocusIn();
    if (!panel) return fill(element) && hadFocus && focusOpener();
    const title = h("h2", { id: "panel-title", tabindex: -1 }, panel.title);
    fill(element, h("header.spread", null, title, iconButton("close", "Close the panel", () => show({}))), panel.content);
    if (moved) element.scrollTop = 0;
    if (moved || hadFocus) (panel.focus ?? title).focus({ preventScroll: true });
  });
  on("view", () => draw(true));
  on("answer", (latest) => {
    answer = latest;
    draw(false);
  });
  shade.addEventListener("click", () => show({}));
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !element.hidden && !document.querySelector("dialog[open]")) show({});
  });
}

/** `{ title, content, focus }`, or nothing if the panel is shut. */
function contentOf({ list, hop, between, during, entity, search, about = [], topics, on: topic, label }, answer) {
  if (list) return selectionPanel();
  if (hop) return hopPanel(hop, answer);
  if (between) return directPanel(between, during, answer);
  if (entity) return entityPanel(entity, answer);
  if (label) return labellingPanel(label);
  if (topics) return topicsPanel();
  if (topic !== undefined) return topicPanel(topic);
  if (search !== undefined || about.length) return searchPanel(search ?? "", about);
}
