// Opens the side panel, from any part of the page. panels/panel.js draws it when the address changes.

import { prefixed, show } from "./address.js";

let opener = null;

export function openPanel(fields) {
  if (!document.getElementById("panel").contains(document.activeElement)) opener = document.activeElement;
  show(fields);
}

/** Opens the posts of a selection. */
export const openList = (selection) => openPanel({ list: true, ...prefixed("list", selection) });

/** Gives the focus back to whatever opened the panel. */
export const focusOpener = () => opener?.focus();

/** The fields for `openPanel` that list the posts with all these entities. */
export function postsOf(entities) {
  const words = ({ id, kind, name }) => (kind === "phrase" ? id : kind !== "issue" ? null : name.startsWith("#") ? name : `"${name}"`);
  return { search: entities.map(words).filter(Boolean).join(" "), about: entities.filter((each) => !words(each)).map(({ id }) => id) };
}
