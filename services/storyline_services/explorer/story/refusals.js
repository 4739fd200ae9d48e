// What stands in place of a story, and the way on from there.

import { ask, question } from "../core/address.js";
import { button, h } from "../core/dom.js";
import { noticeCard } from "../core/notices.js";
import { clearLimits, hasLimits } from "../question/limits.js";
import { chooseFiles } from "../service/upload.js";
import { portrait } from "./entity.js";

const TITLES = {
  no_story: "No story",
  unknown_entity: "Nobody by that name",
  ambiguous_entity: "Which one do you mean?",
  bad_request: "That can't be asked",
  lost: "No answer yet",
};

export function refusalCard({ status, message, suggestions = [], about }) {
  if (status === "not_ready") return emptyCard(message);
  return noticeCard(TITLES[status],
    h("p", null, message, status === "lost" && " The question is asked again as soon as it is back."),
    suggestions.length > 0 && h("div.choices", null, suggestions.map((entity) =>
      button(".portrait", portrait(entity), () => replaceName(about, entity.id)))),
    status !== "lost" && hasLimits() && button("", "Clear the limits", clearLimits));
}

export function emptyCard(message) {
  return noticeCard("No posts yet",
    h("p", null, message),
    h("p.muted", null, "Drop a file anywhere on this page: JSON Lines, CSV, Excel or an archive, compressed or not, of up to 1 GB."),
    button(".primary", "Choose files", chooseFiles));
}

function replaceName(name, id) {
  const { from, to, via = [], avoid = [] } = question();
  const replaced = (each) => (each === name ? id : each);
  ask({ from: replaced(from), to: replaced(to), via: via.map(replaced), avoid: avoid.map(replaced) });
}
