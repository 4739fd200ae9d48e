// A post, with the names that it is shown for highlighted.

import { addTo, question, removeFrom } from "../core/address.js";
import { button, h, webLink } from "../core/dom.js";
import { count, moment, span } from "../core/format.js";

export function quoteCard(quote, entities, words = [], action = question().from && rejectButton(`post:${quote.id}`)) {
  return h("figure.quote", null,
    h("blockquote", { dir: "auto" }, quote.text ? highlighted(quote.text, entities, words) : "(no text)"),
    h("figcaption", null,
      quote.author && h("b", null, speaker(quote.author, quote.author_name)),
      quote.reposted_by && h("span", null, "reposted by ", h("b", null, speaker(quote.reposted_by, quote.reposter_name))),
      quote.time && h("time", { datetime: quote.time, title: "UTC" }, moment(quote.time)),
      quote.copies > 1 && h("span.tag.warning", null, `same text from ${count(quote.copies)} accounts${quote.copied ? ` ${span(...quote.copied)}` : ""}`),
      quote.match === "text" && h("span.tag", { title: "It spells the name, which may mean someone else" }, "text match"),
      quote.url && webLink(quote.url, "Original ↗"),
      action));
}

/** A display name is isolated, so that a right-to-left one can't reorder its handle. */
export function speaker(handle, name) {
  const account = handle.startsWith("id:") ? `account ${handle.slice(3)}` : `@${handle}`;
  return name ? [h("bdi", null, name), ` (${account})`] : account;
}

function rejectButton(post) {
  if (question().avoid?.includes(post)) return button(".link.aside", "Rejected. Restore", () => removeFrom("avoid", post));
  return button(".link.aside", "Reject", () => addTo("avoid", post), { title: "Tell the story without this post" });
}

function highlighted(text, entities, words) {
  const groups = [...entities.map(spellings), words].map((texts) => `(${anyOf(texts)})`);
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}_])(?:${groups.join("|")})(?![\\p{L}\\p{N}_])`, "giu");
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(pattern)) {
    const kind = entities[match.slice(1).findIndex(Boolean)]?.kind ?? "word";
    parts.push(text.slice(done, match.index), h("mark", { "data-kind": kind }, match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}

function spellings({ name, handle, aliases }) {
  return [name.replaceAll('"', ""), `#${name.replaceAll(" ", "")}`, handle && `@${handle}`, ...aliases];
}

function anyOf(texts) {
  const longestFirst = texts.filter(Boolean).sort((a, b) => b.length - a.length);
  return longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|") || "(?!)";
}
