// How an entity looks wherever it stands.

import { button, h } from "../core/dom.js";
import { plural } from "../core/format.js";
import { openPanel, postsOf } from "../core/navigation.js";

/** One bearer of a name that is split, like "Robin Hale (keeper)". Its first alias is the name alone. */
export const isSense = ({ id, name, aliases }) => id.includes("~") && name.startsWith(`${aliases[0]} (`);
export const bareName = (entity) => (isSense(entity) ? entity.aliases[0] : entity.name);

export function avatar(entity) {
  const name = bareName(entity);
  const words = name.match(/[\p{L}\p{N}]+/gu) ?? ["?"];
  const initials = (words.length > 1 ? [words[0], words.at(-1)] : words).map((word) => [...word][0]).join("");
  const sign = { account: "@", phrase: "“", issue: "#" }[entity.kind] ?? (/^[A-Z]{2,3}$/.test(name) ? name : initials.toUpperCase());
  return h("span.avatar", { "data-kind": entity.kind, "data-letters": sign.length, "aria-hidden": "true" }, sign);
}

function standing(entity) {
  const handle = entity.kind !== "account" && entity.handle && `@${entity.handle}`;
  return [handle || (entity.kind !== "name" && entity.kind), plural(entity.posts, "post")].filter(Boolean).join(" · ");
}

/** An avatar, with the name over its standing. */
export function portrait(entity) {
  const name = bareName(entity);
  const sense = isSense(entity) && h("span.label", null, entity.name.slice(name.length));
  return [avatar(entity), h("span.who", null, h("b", null, name, sense), h("small", null, standing(entity)))];
}

export function entityChips(entities) {
  return h("div.row", null, entities.map((entity) => entityButton(".chip", entity, [avatar(entity), h("span", null, entity.name)])));
}

/** Opens the entity's panel. A phrase or issue has none, so it opens the posts that have it. Joined ones open the first's. */
export function entityButton(selector, entity, content = entity.name) {
  const open = () => openPanel(entity.kind === "phrase" ? { search: entity.id } : entity.kind === "issue" ? postsOf([entity]) : { entity: entity.id.split(" + ")[0] });
  return button(selector, content, open, { title: entity.name });
}
