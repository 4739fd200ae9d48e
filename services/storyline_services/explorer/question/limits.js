// The route, and every limit of the question: each is a chip that one click takes away.

import { addTo, ask, isGiven, question, removeFrom, screen } from "../core/address.js";
import { button, fill, h } from "../core/dom.js";
import { on } from "../core/events.js";
import { minute, plural } from "../core/format.js";
import { icon } from "../core/icons.js";
import { get } from "../service/api.js";
import { wordsOf } from "../story/topics.js";
import { nameBox } from "./names.js";
import { dateOf, timeField } from "./timeline.js";

const ROUTES = {
  auto: ["Best", "The coherent story if it is notable, and then the strongest"],
  coherent: ["Coherent", "Every hop rests on a post, and the posts agree in subject and time"],
  strongest: ["Strongest", "The chain whose weakest link is strongest"],
  epsilon: ["εCluster", "The paper's route through the hierarchy of clusters"],
};
const when = (text) => (dateOf(text) ? minute(dateOf(text)).replace(", 00:00", "") : text);
export const LIMITS = {
  since: (text) => `Since ${when(text)}`,
  until: (text) => `Before ${when(text)}`,
  via: (id) => ["Via ", nameOf(id)],
  avoid: (id) => (id.startsWith("post:") ? `Without post ${id.slice(5)}` : ["Avoiding ", nameOf(id)]),
  max_hops: (hops) => `At most ${plural(hops, "hop")}`,
  indirect: () => "Not directly",
  focus: (words) => `On the subject of ${words}`,
  topic: (id) => ["Topic: ", topicOf(id)],
  kinds: (kind) => `By ${kind}`,
  alternatives: (stories) => `Up to ${stories} of each route`,
};

export const hasLimits = () => Object.keys(LIMITS).some((field) => isGiven(question()[field]));
export const clearLimits = () => ask(Object.fromEntries(Object.keys(LIMITS).map((field) => [field, undefined])));

export function limitsBar() {
  const chips = h("div.row.limits", { role: "group", "aria-label": "Limits" });
  const more = h("div.fields", { hidden: true },
    timeField("Since (UTC)", "since"), timeField("Before (UTC)", "until"),
    entityField("Go via", "via"), entityField("Avoid", "avoid"),
    textField("At most this many hops", "max_hops", { type: "number", min: 1, max: 1000 }),
    textField("On the subject of", "focus", { placeholder: "tunnel bids, tender" }));
  const toggle = button(".link", "Limits…", () => (toggle.ariaExpanded = String(!(more.hidden = !more.hidden))),
    { "aria-expanded": "false" });
  const controls = h("div.stack", null, h("div.spread", null, routeButtons(), toggle), more);
  on("question", () => {
    controls.hidden = !question().from || Boolean(screen().screen);
    fill(chips, (screen().screen ? ["since", "until", "topic"] : Object.keys(LIMITS)).map(chipsOf));
  });
  return [controls, chips];
}

function routeButtons() {
  const buttons = Object.entries(ROUTES).map(([route, [label, title]]) =>
    button("", label, () => ask({ route: route !== "auto" && route }), { title, value: route }));
  on("question", () => buttons.forEach((each) => {
    each.ariaPressed = String(each.value === (question().route ?? "auto"));
    each.disabled = !question().to && ["strongest", "epsilon"].includes(each.value);
  }));
  return h("div.segments", { role: "group", "aria-label": "Route" }, buttons);
}

function chipsOf(field) {
  const given = question()[field];
  const remove = (value) => (Array.isArray(given) ? removeFrom(field, value) : ask({ [field]: undefined }));
  return [given].flat().filter(isGiven).map((value) =>
    button(".chip", [h("span", null, LIMITS[field](value)), icon("close")], () => remove(value), { title: "Remove this limit" }));
}

function entityField(label, field) {
  const box = nameBox(label, "A name", (entity) => {
    addTo(field, entity.id);
    box.set(null);
  });
  return box.element;
}

function textField(label, field, attributes) {
  const input = h("input", { ...attributes, onchange: () => input.reportValidity() && ask({ [field]: input.value.trim() }) });
  on("question", () => (input.value = question()[field] ?? ""));
  return h("label.field", null, label, input);
}

/** The address has only the id, which stands here until the name comes. */
export function nameOf(id) {
  const name = h("b", null, id);
  get("clusters", { entity: id, layers: 2, limit: 1 }).then(({ entity }) => entity && fill(name, entity.name));
  return name;
}

function topicOf(id) {
  const words = h("b", null, id);
  get("topics", { topic: id }).then(({ topics }) => topics?.length && fill(words, wordsOf(topics[0], 3)));
  return words;
}
