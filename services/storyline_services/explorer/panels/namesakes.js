// One name, several bearers: its senses, a split that Storyline suggests, and labelling posts to make one.

import { show } from "../core/address.js";
import { button, fill, h } from "../core/dom.js";
import { plural } from "../core/format.js";
import { openPanel } from "../core/navigation.js";
import { get } from "../service/api.js";
import { rejoin, tellApart } from "../service/corrections.js";
import { bareName, entityButton, portrait } from "../story/entity.js";
import { quoteCard } from "../story/quote.js";
import { confirm } from "./correcting.js";
import { postList } from "./posts.js";

const MOST_SENSES = 6;
const LABEL = String.raw`\p{L}[\p{L}\p{N} ]*`;

let draft; // outlives a redrawing of the panel

const labelOf = (sense) => sense.id.split("~").at(-1).replaceAll("-", " ");
export const labelButton = (selector, label, entity) => button(selector, label, () => openPanel({ label: entity.id }));

/** For the entity's panel. Nothing, unless its name is split or perhaps should be. */
export function namesakesSection({ entity, senses, hints }) {
  const asking = h("div.asking");
  const labels = senses.length ? senses.map(labelOf) : hints.map(({ words }) => words[0]);
  const join = () => confirm(asking, `Treat every ${bareName(entity)} as one?`, "Join", () => rejoin(entity, labels));
  const joinButton = button(".small", "They are one…", join);
  if (hints.length) {
    return h("section.callout.stack", null,
      h("h3", null, "One, or several namesakes?"),
      h("p", null, "Its posts fall into groups. More often than not, these are just one bearer's separate stories."),
      hints.map(({ words, posts }) => [h("b", null, words.join(", ")), posts[0] && quoteCard(posts[0], [entity], words, null)]),
      h("div.row", null, labelButton(".small", "Review the split…", entity), joinButton),
      asking);
  }
  return senses.length > 0 && h("section.stack", null,
    h("h3", null, "Others of this name"),
    senses.filter(({ id }) => id !== entity.id).map((sense) => entityButton(".portrait", sense, portrait(sense))),
    h("div.row", null, labelButton(".small", "Correct with examples…", entity), joinButton),
    asking);
}

export async function labellingPanel(id) {
  const found = await get("clusters", { entity: id, layers: 2, limit: 1 });
  if (found.status !== "ok") return { title: id, content: h("p", null, found.message) };
  if (draft?.id !== id) draft = draftOf(id, found);
  const { entity, senses, hints } = found;
  const [form, lists] = [h("form.stack.labels", { onsubmit: (event) => submit(event, found) }), h("div.stack")];
  const card = (quote) => quoteCard(quote, [entity], [], h("span.sense", { role: "group", "aria-label": "Sense", "data-post": quote.id }));
  const labelled = (quote) => drawChoices(card(quote), form);
  const search = (text) => fill(lists,
    !text && hints.length > 0 && [h("h3", null, "Suggested examples"), hints.flatMap(({ posts }) => posts).map(labelled)],
    (senses.length ? senses : [entity]).map((each) => [
      h("h3", null, `Posts of ${each.name}`),
      postList({ text: text || undefined, entities: [each.id] }, [], [], { card: labelled, size: 8 }),
    ]));
  const words = h("input", { type: "search", "aria-label": "Words", placeholder: "Find posts by their words" });
  const onsubmit = (event) => {
    event.preventDefault();
    search(words.value.trim());
  };
  drawForm(form);
  search("");
  return {
    title: `Which ${bareName(entity)} is which?`,
    content: [
      h("p.muted", null, "Give each a label, and mark about five of their posts. Storyline sorts the rest, past and future. This holds for everyone who uses these posts."),
      form,
      h("form.search", { role: "search", onsubmit }, words, h("button", null, "Search")),
      lists,
    ],
  };
}

/** `chosen` leads from a post's id to its place in `labels`. */
function draftOf(id, { senses, hints }) {
  const labels = [...senses.map(labelOf), ...hints.map(({ words }) => words[0])];
  const chosen = new Map(hints.flatMap(({ posts }, at) => posts.map((quote) => [quote.id, at])));
  return { id, labels: labels.length ? labels : ["", ""], chosen };
}

const examplesOf = (at) => [...draft.chosen].filter(([, sense]) => sense === at).map(([post]) => post);

function drawForm(form) {
  const field = (label, at) => {
    const oninput = ({ target }) => {
      draft.labels[at] = target.value.trim();
      redraw(form);
    };
    return h("label.field", null, h("span.spread", null, `Sense ${at + 1}`, h("span.tally")), h("input", {
      value: label, oninput, pattern: LABEL, maxlength: 40, "aria-label": `Sense ${at + 1}`,
      placeholder: ["Such as: footballer", "Such as: chemist"][at], title: "Letters, digits and spaces, starting with a letter",
    }));
  };
  const add = () => {
    draft.labels.push("");
    drawForm(form);
    [...form.querySelectorAll("input")].at(-1).focus();
  };
  fill(form,
    h("div.fields", null, draft.labels.map(field)),
    h("div.row", null,
      h("button.primary.small", null, "Split"),
      draft.labels.length < MOST_SENSES && button(".small", "Add a sense", add),
      h("span.error", { role: "status" })));
  redraw(form);
}

function redraw(form) {
  form.querySelectorAll(".tally").forEach((tally, at) => fill(tally, plural(examplesOf(at).length, "example")));
  fill(form.querySelector(".error"));
  if (form.isConnected) drawChoices(form.parentElement, form);
}

/** Brings each post's buttons up to date, and keeps the focus where it is. */
function drawChoices(within, form) {
  for (const group of within.querySelectorAll("[data-post]")) {
    const { post } = group.dataset;
    draft.labels.forEach((label, at) => {
      const toggle = () => {
        if (draft.chosen.get(post) === at) draft.chosen.delete(post);
        else draft.chosen.set(post, at);
        redraw(form);
      };
      const choice = group.children[at] ?? group.appendChild(button(".small", "", toggle));
      fill(choice, label || `Sense ${at + 1}`).ariaPressed = String(draft.chosen.get(post) === at);
    });
  }
  return within;
}

async function submit(event, { entity, senses }) {
  event.preventDefault();
  const used = draft.labels.map((label, at) => [label, examplesOf(at)]).filter(([, posts]) => posts.length);
  const labels = new Set(used.map(([label]) => label.toLowerCase()));
  const fault = (used.length < 2 && "Mark a post for each of two senses.")
    || ((labels.has("") || labels.size < used.length) && "Give each sense a label of its own.");
  if (fault) return fill(event.target.querySelector(".error"), fault);
  if (!(await tellApart(entity, Object.fromEntries(used)))) return;
  draft = null;
  show({ entity: entity.id });
}
