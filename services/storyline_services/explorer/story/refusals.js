// What stands in place of a story, and the way on from there.

import { ask, question } from "../core/address.js";
import { button, fill, h } from "../core/dom.js";
import { announce } from "../core/events.js";
import { noticeCard } from "../core/notices.js";
import { clearLimits, hasLimits } from "../question/limits.js";
import { get } from "../service/api.js";
import { chooseFiles } from "../service/upload.js";
import { bareName, isSense, portrait } from "./entity.js";

const TITLES = {
  no_story: "No story",
  unknown_entity: "Nobody by that name",
  ambiguous_entity: "Which one do you mean?",
  bad_request: "That can't be asked",
  overloaded: "Storyline is busy",
  internal_error: "Something went wrong",
  lost: "No answer yet",
};
const TRANSIENT = ["overloaded", "internal_error"];

export function refusalCard({ status, message, suggestions = [], about }) {
  if (status === "not_ready") return emptyCard(message);
  if (status === "ambiguous_entity" && suggestions.every(isSense)) return sensesCard(suggestions, about);
  return noticeCard(TITLES[status],
    h("p", null, message, status === "lost" && " The question is asked again as soon as it is back."),
    suggestions.length > 0 && h("div.choices", null, suggestions.map((entity) =>
      button(".portrait", portrait(entity), () => replaceName(about, entity.id)))),
    TRANSIENT.includes(status) && button("", "Ask again", () => announce("data")),
    status !== "lost" && hasLimits() && button("", "Clear the limits", clearLimits));
}

/** Namesakes look alike, so each shows one of its posts. */
function sensesCard(senses, about) {
  const choice = (sense) => {
    const example = h("q", { dir: "auto" });
    exampleOf(sense).then((quote) => fill(example, quote?.text));
    return button(".card.proposal", [h("span.portrait", null, portrait(sense)), example], () => replaceName(about, sense.id));
  };
  return [h("h1", null, `Which ${bareName(senses[0])} do you mean?`), h("div.proposals.senses", null, senses.map(choice))];
}

/** The newest post with the first word of its label, or else the newest of all. */
async function exampleOf({ id, name }) {
  const newest = async (text) => (await get("posts", { entities: [id], text, limit: 1 })).posts?.[0];
  return (await newest(name.match(/\(([^(,]+)[^(]*\)$/)?.[1])) ?? newest();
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
