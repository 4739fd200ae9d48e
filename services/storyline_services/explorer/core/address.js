// The page's whole state is its address: the fields of a request, the posts being traced, and what the panel shows.

import { announce } from "./events.js";

const text = (values) => values[0];
const number = (values) => Number(values[0]);
const list = (values) => values;
const flag = (values) => values[0] === "true";

const QUESTION = {
  from: text, to: text, route: text, max_hops: number, alternatives: number, indirect: flag,
  avoid: list, via: list, kinds: list, since: text, until: text, focus: text, topic: number, layers: number, tau: number,
};
const SELECTION = {
  text, entities: list, hop: list, evidence: text, authors: list, reposters: list, copies_of: text,
  since: text, until: text, topic: number, focus: text, avoid: list, kinds: list,
};
const SCREEN = { screen: text, by: text, ...prefixed("trace", SELECTION) };
const VIEW = {
  hop: list, between: list, during: list, entity: text, search: text, about: list, topics: flag, on: number, label: text,
  list: flag, ...prefixed("list", SELECTION),
};

let announced = {};

export const question = () => read(QUESTION);
export const view = () => read(VIEW);

/** `screen` is "trace" or "coordination" if one of them stands in place of the story. */
export const screen = () => read(SCREEN);

/** The selection that the address holds under "trace" or "list". */
export const selectionIn = (part) => read(SELECTION, `${part}.`);

/** Puts a selection's fields under their names in the address. */
export function prefixed(part, selection) {
  return Object.fromEntries(Object.entries(selection).map(([name, value]) => [`${part}.${name}`, value]));
}

/** Opens a screen on a selection, whose period and topic become the question's. Without one, goes back to the story. */
export function openScreen(name, { since, until, topic, ...selection } = {}, by = undefined) {
  const limits = Object.entries({ since, until, topic }).filter(([, value]) => isGiven(value));
  go({ ...question(), ...Object.fromEntries(limits), screen: name, ...prefixed("trace", selection), by });
}

/** Zero is a topic's id. */
export const isGiven = (value) => Boolean(value) || value === 0;

/** Changes some fields of the question. A field that is empty, false or undefined is taken out. */
export function ask(changes) {
  const limited = ["avoid", "via", "max_hops", "indirect"].some((field) => changes[field]);
  const route = limited && question().route === "epsilon" ? { route: "strongest" } : {}; // εCluster takes no limits
  const kept = Object.entries({ ...question(), ...changes, ...route }).filter(([, value]) => isGiven(value));
  const staying = "from" in changes || "to" in changes ? {} : screen();
  go({ ...Object.fromEntries(kept), ...staying, ...view(), entity: undefined });
}

/** Asks about other ends, over the same period and topic. */
export function askAnew(from, to) {
  const { since, until, topic } = question();
  go({ from: from || undefined, to: to || undefined, since, until, topic });
}

export function show(fields) {
  go({ ...question(), ...screen(), ...fields });
}

export function addTo(field, value) {
  ask({ [field]: [...new Set([...(question()[field] ?? []), value])] });
}

export function removeFrom(field, value) {
  ask({ [field]: question()[field].filter((each) => each !== value) });
}

export function queryString(fields) {
  const given = Object.entries(fields).filter(([, value]) => value != null);
  return String(new URLSearchParams(given.flatMap(([name, value]) => [value].flat().map((each) => [name, each]))));
}

export function followAddress() {
  addEventListener("popstate", announceChanges);
  announceChanges();
}

function read(fields, prefix = "") {
  const given = new URLSearchParams(location.search);
  const present = Object.entries(fields).filter(([name]) => given.has(prefix + name));
  return Object.fromEntries(present.map(([name, parse]) => [name, parse(given.getAll(prefix + name))]));
}

function go(fields) {
  const search = queryString(fields);
  if (search !== location.search.slice(1)) history.pushState(null, "", search ? `?${search}` : location.pathname);
  announceChanges();
}

function announceChanges() {
  const before = announced;
  announced = { question: queryString({ ...question(), ...screen() }), view: queryString(view()) };
  for (const name of ["question", "view"]) if (announced[name] !== before[name]) announce(name);
}
