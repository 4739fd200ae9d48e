// A story at a glance: its entities, joined through what they share. A long one winds down the page.
//
//   (A)──[2 posts]──(B)╌╌[#tag]╌╌(C)─╮
//                                [1 post]
//                   (E)──[link]──(D)─╯

import { fill, h, onWidth, svg } from "../core/dom.js";
import { clock, day, plural } from "../core/format.js";
import { icon } from "../core/icons.js";
import { avatar, entityButton } from "./entity.js";
import { hopButton, marksOf } from "./hop.js";

const COLUMN = 168;
const ROW = 124;
const TOP = 36;
const TURN = 52; // the room at each side for a bend
const RADIUS = 36; // of its corners

export function storyMap(entities, hops) {
  const map = h("div.map");
  onWidth(map, (width) => draw(map, width, entities, hops));
  return map;
}

function draw(map, width, entities, hops) {
  const { places, column } = layOut(entities.length, width);
  const links = places.slice(1).map((to, at) => link(places[at], to, column));
  const height = places.at(-1).y + 80;
  const lines = hops.map((hop, at) => svg(`path${marksOf(hop)}`, { d: links[at].path }));
  const times = hops.map((hop) => hop.quote?.time).filter(Boolean);
  const when = times.length > 1 && new Set(times.map(day)).size === 1 ? clock : day;
  fill(map, svg("svg", { width, height, "aria-hidden": "true" }, lines), entities.map((entity, at) => [
    placed(entityButton(".node", entity, [avatar(entity), h("b", null, entity.name)]), places[at], column - 28),
    hops[at] && placed(junction(hops[at], when), links[at], links[at].room),
  ]));
}

function layOut(count, width) {
  const winds = count * COLUMN > width;
  const margin = winds ? TURN : 0;
  const rows = Math.ceil(count / Math.max(Math.floor((width - 2 * margin) / COLUMN), 2));
  const columns = Math.ceil(count / rows);
  const column = (width - 2 * margin) / columns;
  const places = Array.from({ length: count }, (_, at) => {
    const row = Math.floor(at / columns);
    const step = row % 2 ? columns - 1 - (at % columns) : at % columns;
    return { x: margin + (step + 0.5) * column, y: TOP + row * ROW, onward: row % 2 ? -1 : 1 };
  });
  return { places, column };
}

/** Its path, and where its junction stands. */
function link(from, to, column) {
  const bend = from.y === to.y ? null : from.x + (from.onward * column) / 2;
  const corner = (x, y) => `A${RADIUS},${RADIUS} 0 0 ${from.onward > 0 ? 1 : 0} ${x},${y}`;
  const inner = bend - from.onward * RADIUS;
  const turn = bend === null ? "" : `H${inner}${corner(bend, from.y + RADIUS)}V${to.y - RADIUS}${corner(inner, to.y)}`;
  const path = `M${from.x},${from.y}${turn}H${to.x}`;
  const room = bend === null ? column - 64 : 2 * TURN;
  return { path, x: bend ?? (from.x + to.x) / 2, y: from.y + (to.y - from.y) * 0.68, room };
}

function junction(hop, when) {
  const { kind, value, count } = hop.lead;
  const counted = { tweet: "post", repost: "repost", follower: "follower" }[kind];
  const label = counted ? plural(count, counted) : kind === "place" ? (hop.lead.town ?? kind) : value;
  const content = [
    h("span.pill", null, icon(kind), h("span", null, label)),
    hop.weakest ? h("small", null, "weakest link") : hop.quote?.time && h("small", null, when(hop.quote.time)),
  ];
  return hopButton(`.junction${marksOf(hop)}`, hop, content, { "aria-label": `Evidence: ${hop.relation}`, title: hop.relation });
}

function placed(element, { x, y }, width) {
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, maxWidth: `${width}px` });
  return element;
}
