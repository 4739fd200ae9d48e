// The table of who wrote or reposted a selection's posts, and its sums by an attribute such as party.

import { openScreen, selectionIn } from "../core/address.js";
import { button, fill, h } from "../core/dom.js";
import { count, day, minute } from "../core/format.js";
import { openList } from "../core/navigation.js";
import { toast } from "../core/notices.js";
import { get } from "../service/api.js";
import { speaker } from "../story/quote.js";

export const AUTHORS_SHOWN = 25;
const MOST_HANDLES = 500; // that fit in an address

export function authorsSection(trace, selection, by) {
  const when = (time) => time && (trace.dates_only ? day : minute)(time);
  const kinds = [...new Set([...trace.authors, ...trace.groups].flatMap(({ engagement }) => Object.keys(engagement)))];
  const headings = ["Posts", trace.reposts > 0 && "Reposts made", ...kinds.map((kind) => `${kind} got`), "First", "Last"].filter(Boolean);
  const cells = (each, number) => [
    number(each.posts, "authors"), trace.reposts > 0 && number(each.reposts, "reposters"),
    ...kinds.map((kind) => (kind in each.engagement ? count(each.engagement[kind]) : "")), when(each.first) ?? "", when(each.last) ?? "",
  ].filter((cell) => cell !== false);
  const authorRow = (author) => row([speaker(author.handle, author.name), author.group && h("span.tag", null, author.group)],
    cells(author, (posts, field) => (posts ? button(".link", count(posts), () => openList({ ...selection, [field]: [`@${author.handle}`] })) : "0")));
  const groupRow = (group) => row(group.value ?? "Not known", [count(group.accounts), ...cells(group, (posts, field) =>
    (posts && group.accounts <= MOST_HANDLES ? button(".link", count(posts), () => openGroup(group, field)) : count(posts)))]);
  async function openGroup({ value }, field) {
    const all = await get("trace", { ...selection, by, highlights: 0, limit: trace.author_count });
    if (all.status !== "ok") return toast(all.message);
    openList({ ...selection, [field]: all.authors.filter(({ group }) => group === value).map(({ handle }) => `@${handle}`) });
  }

  const rows = h("tbody", null, trace.authors.map(authorRow));
  const more = button("", "", showMore);
  const showLeft = () => (fill(more, `Show more (${count(trace.author_count - rows.rows.length)} left)`).hidden = rows.rows.length >= trace.author_count);
  async function showMore() {
    const offset = rows.rows.length;
    const next = await get("trace", { ...selection, by, highlights: 0, offset, limit: 4 * AUTHORS_SHOWN });
    if (next.status !== "ok") return toast(next.message);
    if (offset === rows.rows.length) rows.append(...next.authors.map(authorRow));
    showLeft();
  }
  showLeft();
  return h("section.card.stack", { "aria-label": "Authors" },
    h("header.spread", null, h("h2", null, "Authors"), groupingChoice(trace.attributes, by)),
    trace.groups.length > 0 && table([by, "Accounts", ...headings], h("tbody", null, trace.groups.map(groupRow))),
    table(["Account", ...headings], rows), more);
}

function groupingChoice(attributes, by) {
  const onchange = ({ target }) => openScreen("trace", selectionIn("trace"), target.value || undefined);
  return attributes.length > 0 && h("label.field", null, "Group by", h("select", { onchange },
    ["", ...attributes].map((value) => h("option", { value, selected: value === by }, value || "Nothing"))));
}

const row = (name, cells) => h("tr", null, h("th", { scope: "row" }, name), cells.map((cell) => h("td", null, cell)));

function table(headings, body) {
  return h("div.scrolling", null, h("table", null, h("thead", null, h("tr", null, headings.map((each) => h("th", { scope: "col" }, each)))), body));
}
