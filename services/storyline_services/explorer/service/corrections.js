// Merges, splits and hides, as the records that `storyline merge` and its like publish.

import { toast } from "../core/notices.js";
import { post } from "./api.js";
import { awaitSnapshot } from "./live.js";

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

async function correct(action, names, done, undo) {
  const { status, message, rejected } = await post("posts?origin=explorer", { [action]: names, time: new Date() });
  if (status !== "ok" || rejected) return toast(message ?? "The correction was rejected. `storyline rejected` says why.");
  toast(done, undo && { label: "Undo", run: undo });
  awaitSnapshot();
}

const mainName = (entity) => (entity.kind === "account" ? entity.id.split("~")[0] : entity.name);
