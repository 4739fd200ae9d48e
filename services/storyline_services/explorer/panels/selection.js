// The posts of a selection, as some number in a trace opens them.

import { selectionIn } from "../core/address.js";
import { conditionLine } from "../trace/conditions.js";
import { postList } from "./posts.js";

export function selectionPanel() {
  const selection = selectionIn("list");
  return { title: "Posts", content: [conditionLine(selection), postList(selection, [])] };
}
