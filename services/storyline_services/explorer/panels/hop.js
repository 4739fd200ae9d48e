// A hop's evidence, largest share first, and all the posts behind it.

import { button, h, webLink } from "../core/dom.js";
import { plural } from "../core/format.js";
import { icon } from "../core/icons.js";
import { entityButton } from "../story/entity.js";
import { hopsOf, hopTags, inferredTag, keyOf } from "../story/hop.js";
import { quoteCard } from "../story/quote.js";
import { topicButton } from "../story/topics.js";
import { postList } from "./posts.js";

export function hopPanel(ids, answer) {
  const hops = answer?.stories.flatMap((words) => hopsOf(answer.reply.stories[words.story], words));
  const hop = hops?.find((each) => keyOf(each) === JSON.stringify(ids));
  if (!hop) return null;
  const slight = hop.other_share >= 0.005 && "They have slighter things in common too.";
  return {
    title: hop.relation,
    content: [
      h("p.row", null, hopTags(hop), hop.topic && topicButton(hop.topic)),
      hop.evidence.map((evidence, at) => evidenceSection(evidence, hop.reasons[at], hop.ends, ids)),
      slight && h("p.muted", null, slight),
      unfolding("All the posts behind this hop", { hop: ids, evidence: "all" }, hop.ends),
    ],
  };
}

/** The posts that link two ends directly: all of them, or those from one time until another. */
export function directPanel(hop, [since, until] = [], answer = null) {
  const period = since && { since, until };
  return { title: since ? "Posts of this episode" : "Posts that link the two", content: postList({ hop, ...period }, answer?.reply.ends ?? []) };
}

function evidenceSection({ kind, value, count, posts, followers = [], inferred }, reason, ends, hop) {
  const unquoted = posts.length > 0 && count > posts.length;
  const words = { hashtag: [`#${value}`], mention: [`@${value}`] }[kind];
  return h("section.evidence.stack", null,
    h("h3", null, icon(kind), h("span", null, reason), inferredTag({ inferred })),
    kind === "link" && h("p", null, webLink(value, value)),
    followers.length > 0 && h("div.row", null, followers.map((follower) => entityButton(".chip", follower))),
    posts.map((quote) => quoteCard(quote, ends, words)),
    unquoted && unfolding(`All ${plural(count, "post")}`, { hop, evidence: `${kind}:${value ?? ""}` }, ends));
}

function unfolding(title, query, ends) {
  const opener = button("", title, () => {
    const list = h("section.stack", { tabindex: -1 }, h("h3", null, title), postList(query, ends));
    opener.replaceWith(list);
    list.focus();
  });
  return opener;
}
