// Groups of accounts that acted together in a selection, each with its picture and the actions that show it.

import { button, fill, h, onWidth, svg, webLink } from "../core/dom.js";
import { count, days, duration, minute, plural, span } from "../core/format.js";
import { timeAxis } from "../core/histogram.js";
import { openList } from "../core/navigation.js";
import { noticeCard, toast } from "../core/notices.js";
import { get } from "../service/api.js";
import { quoteCard, speaker } from "../story/quote.js";
import { refusalCard } from "../story/refusals.js";

const PAGE = { limit: 5, actions: 3, bins: 120 };
const ACCOUNTS_SHOWN = 12;
const [LANE_HEIGHT, NAMES_WIDTH, NAME_LETTERS] = [14, 120, 17];
const DEEDS = { text: "posted this text", link: "posted this link", repost: "reposted this" };

export async function coordinationView(selection) {
  const found = await get("coordination", { ...selection, ...PAGE });
  if (found.status !== "ok") return refusalCard(found);
  const basis = h("p.muted", null, `${count(found.compared)} posts and reposts were compared.`,
    found.untimed > 0 && ` ${count(found.untimed)} were left out because they have no time of day.`);
  const warnings = found.warnings.map((warning) => h("p.callout", null, warning));
  if (!found.group_count) return [warnings, noticeCard("No group acts together more than chance explains", basis)];

  const cards = h("div.stack", null, found.groups.map((group) => groupCard(group, selection)));
  const more = button("", "Show more groups", showMore, { hidden: found.groups.length >= found.group_count });
  async function showMore() {
    const offset = cards.children.length;
    const next = await get("coordination", { ...selection, ...PAGE, offset });
    if (next.status !== "ok") return toast(next.message);
    if (offset === cards.children.length) cards.append(...next.groups.map((group) => groupCard(group, selection)));
    more.hidden = cards.children.length >= found.group_count;
  }
  return [warnings, h("div.callout", null, h("p", null, h("b", null, `${plural(found.group_count, "group")}. `), found.caution)), cards, more, basis];
}

function groupCard(group, selection) {
  const chip = (handle, at) => button(".chip", h("span", null, speaker(handle, group.names[at])), () =>
    openList({ ...selection, [group.kinds.repost === group.action_count ? "reposters" : "authors"]: [`@${handle}`] }));
  const accounts = h("div.row");
  const others = group.accounts.length - ACCOUNTS_SHOWN;
  fill(accounts, group.accounts.slice(0, ACCOUNTS_SHOWN).map(chip),
    others > 0 && button(".link", `${count(others)} more`, () => fill(accounts, group.accounts.map(chip)).children[ACCOUNTS_SHOWN].focus()));
  return h("section.card.findings.group", null,
    h("header", null,
      h("h2", null, `${plural(group.accounts.length, "account")} acted together ${plural(group.action_count, "time")}`),
      h("p.muted", null, `Each within ${duration(group.window)} of another · ${days(group.first, group.last)} · ${group.part_of ? `part of group ${group.part_of} among all posts, whose chance is` : "chance"} ${chance(group.chance)}`)),
    accounts, picture(group), group.actions.map(jointAction));
}

const chance = (share) => (share < 0.001 ? "under 0.1%" : `at most ${(100 * share).toPrecision(2)}%`);

function jointAction({ kind, post, link, accounts, times, others }) {
  const clockTimes = accounts.map((handle, at) => h("li", null, `${times[at].slice(11, 19)} `, speaker(handle)));
  return h("article.stack", null,
    h("h3", null, `${plural(accounts.length, "account")} ${DEEDS[kind]} ${span(times[0], times.at(-1))}, from ${minute(times[0])}`),
    link && h("p", null, webLink(link, link)),
    quoteCard(post, [], [], null),
    h("details", null,
      h("summary.muted", null, `Who and when; ${others ? plural(others, "other account") : "no other account"} did the same`),
      h("ol.times", null, clockTimes)));
}

/** A lane for each of the first accounts, with a mark for every bin in which it acted. */
function picture({ accounts, picture: { since, bin_seconds: binSeconds, together, alone } }) {
  const element = h("div.chart");
  const [bins, height] = [together[0].length, together.length * LANE_HEIGHT];
  onWidth(element, (whole) => {
    const width = whole - NAMES_WIDTH;
    const y = (lane) => (lane + 0.5) * LANE_HEIGHT;
    const marks = (lanes, reach) => lanes.flatMap((lane, at) =>
      lane.map((acts, bin) => (acts ? `M${((bin + 0.5) * width) / bins},${y(at) - reach}v${2 * reach}` : ""))).join("");
    const name = (handle) => (handle.length > NAME_LETTERS ? `${handle.slice(0, NAME_LETTERS - 1)}…` : handle);
    const axis = timeAxis(+new Date(since), +new Date(since) + 1000 * binSeconds * bins, width, height);
    fill(element, svg("svg.lanes", { role: "img", "aria-label": "Accounts against time", viewBox: `${-NAMES_WIDTH} 0 ${whole} ${axis.bottom}` },
      svg("g.handles", null, together.map((_, at) => svg("text", { x: -8, y: y(at), dy: "0.32em" }, name(accounts[at])))),
      svg("path.alone", { d: marks(alone, 2) }), svg("path.together", { d: marks(together, 5) }), axis.element));
  });
  return h("div", null, element, h("p.legend", null, h("span.key.together", null, "together"), h("span.key.alone", null, "its other posts"),
    together.length < accounts.length && h("span.hint", null, `The ${together.length} most involved accounts`)));
}
