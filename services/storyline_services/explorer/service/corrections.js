// Merges, splits and hides, as the records that `storyline merge` and its like publish.

import { toast } from "../core/notices.js";
import { post } from "./api.js";
import { awaitSnapshot } from "./live.js";
import { bareName, isSense } from "../story/entity.js";

export function merge(entity, other) {
  const undo = () => correct("split", [mainName(other), mainName(entity)], `${other.name} stands alone again.`);
  return correct("merge", [entity, other].map(mainName), `Merged ${other.name} into ${entity.name}.`, undo);
}

export function split(entity, alias) {
  const undo = () => correct("merge", [mainName(entity), alias], `${alias} is ${entity.name} again.`);
  return correct("split", [alias, mainName(entity)], `Split ${alias} from ${entity.name}.`, undo);
}

export function hide(entity) {
  const undo = () => correct("show", [mainName(entity)], `${entity.name} is no longer hidden.`);
  return correct("hide", [mainName(entity)], `Hid ${entity.name}.`, undo);
}

/** `examples` has some posts' ids by the label of their sense. */
export function tellApart(entity, examples, { undoable }) {
  const name = mainName(entity);
  return correct("split", { name, examples }, `Split ${name} by your examples.`, undoable && (() => rejoin(entity, Object.keys(examples))));
}

/** Merging any two senses of a name makes it whole, and keeps it so. */
export function rejoin(entity, labels) {
  const whole = isSense(entity) ? entity.id.replace(/~[^~]*$/, "") : entity.id;
  const senses = labels.map((label) => `${whole}~${label.replaceAll(" ", "-")}`);
  return correct("merge", senses, `${mainName(entity)} is one entity.`);
}

/** Resolves to true if it was published. */
async function correct(action, names, done, undo) {
  const { status, message, rejected } = await post("posts?origin=explorer", { [action]: names, time: new Date() });
  if (status !== "ok" || rejected) return toast(message ?? "The correction was rejected. `storyline rejected` says why.");
  toast(done, undo && { label: "Undo", run: undo });
  awaitSnapshot();
  return true;
}

const mainName = (entity) => (entity.kind === "account" ? entity.id.split("~")[0] : bareName(entity));
