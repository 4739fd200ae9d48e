// Publishes files that are dropped on the page or chosen, one after another.

import { queryString } from "../core/address.js";
import { button, fill, h } from "../core/dom.js";
import { count, plural } from "../core/format.js";
import { LOST } from "./api.js";
import { awaitSnapshot } from "./live.js";
import { authorization } from "./token.js";

const MAX_BYTES = 1_000_000_000; // as the API's, which a browser hears only after sending them all
const ARCHIVE_PART = /^tweets?(-part\d+)?\.js$/;
const SENDING = 0.2; // of the progress bar

const jobs = h("div.stack");
const dialog = h("dialog.card.uploads", { "aria-label": "Adding posts" },
  h("header.spread", null, h("h2", null, "Adding posts"), button("", "Close", () => dialog.close())), jobs);
let queue = Promise.resolve();

export function chooseFiles() {
  h("input", { type: "file", multiple: true, onchange: (event) => publishAll(event.target.files) }).click();
}

export function acceptDrops() {
  const hover = (over) => document.body.classList.toggle("dropping", over);
  const withFiles = (listener) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    listener(event);
  };
  document.body.append(dialog);
  addEventListener("dragover", withFiles(() => hover(true)));
  addEventListener("dragleave", (event) => event.relatedTarget || hover(false));
  addEventListener("drop", withFiles((event) => {
    hover(false);
    publishAll(event.dataTransfer.files);
  }));
}

function publishAll(files) {
  for (const file of files) {
    const job = h("section.job.stack");
    jobs.prepend(job);
    enqueue(file, {}, job);
  }
  if (!dialog.open) dialog.showModal();
}

function enqueue(file, options, job) {
  const bar = h("progress", { value: 0, "aria-label": `Progress of ${file.name}` });
  const words = h("p.muted", null, "Waiting…");
  fill(job, h("h3", null, file.name), bar, words);
  queue = queue.then(async () => {
    const report = await publish(file, options, (share, message) => {
      bar.value = share;
      fill(words, message);
    });
    fill(job, h("h3", null, file.name), summary(report));
    const mendable = report.rejections?.some(({ reason }) => /--(encoding|date-order|column)/.test(reason));
    if (report.readable === false || mendable || report.fields?.includes("--column")) job.append(optionsForm(options, (others) => enqueue(file, others, job)));
    if (report.read) awaitSnapshot();
  });
}

/** The last report. Of the ways to send, only XMLHttpRequest tells how much has gone. */
function publish(file, options, onProgress) {
  if (file.size > MAX_BYTES) return { error: "A file may have at most 1 GB. Compress it, or use `storyline publish`." };
  if (ARCHIVE_PART.test(file.name)) return { error: "Alone, this file lacks the author and long posts. Drop the archive's zip instead." };
  const request = new XMLHttpRequest();
  const lastReport = () => JSON.parse(request.responseText.split("\n").at(-2) ?? "{}");
  request.open("POST", `api/files?${queryString({ name: file.name, ...options })}`);
  for (const header of Object.entries(authorization())) request.setRequestHeader(...header);
  request.upload.onprogress = ({ loaded, total }) => onProgress((SENDING * loaded) / total, "Sending…");
  request.onprogress = () => {
    const { share = 0, read = 0 } = lastReport();
    onProgress(SENDING + (1 - SENDING) * share, `${plural(read, "record")} read…`);
  };
  request.send(file);
  return new Promise((resolve) => (request.onloadend = () => {
    if (request.status === 200) return resolve({ ...lastReport(), readable: !lastReport().error });
    const isJson = request.getResponseHeader("content-type") === "application/json";
    const { detail, message } = isJson ? JSON.parse(request.responseText) : LOST;
    resolve({ error: detail ?? message, readable: request.status !== 400 });
  }));
}

function summary({ read, tallies, rejections = [], fields, error }) {
  const outcomes = ["stored", "duplicate", "rejected", "reposts", "notice", "deleted", "expired", "private"];
  const figures = [["read", read], ...outcomes.map((outcome) => [outcome, Math.max(tallies?.[outcome] ?? 0, 0)])];
  const shown = figures.filter(([, number], at) => number || (tallies && at < 4));
  return h("div.stack", { role: "status" },
    read > 0 && h("ul.figures", null, shown.map(([name, number]) => h("li", null, h("b", null, count(number)), ` ${name}`))),
    read > 0 && fields && h("p.muted", null, fields),
    error && h("p.error", null, error),
    rejections.length > 0 && h("ul.rejections", null, rejections.map(({ line, reason, record }) =>
      h("li", null, `Line ${count(line)}: ${reason}`, h("code", null, record)))),
    tallies?.rejected > rejections.length && h("p.muted", null, "`storyline rejected` lists the rest."));
}

/** The reader's errors name these flags of `storyline publish`. */
function optionsForm(options, retry) {
  const column = h("input", { placeholder: "text=Message, time=Posted", value: options.column?.join(", ") });
  const encoding = h("input", { placeholder: "utf-8", value: options.encoding });
  const orders = Object.entries({ "": "Not given", dmy: "dmy: day first", mdy: "mdy: month first" });
  const order = h("select", null, orders.map(([value, label]) =>
    h("option", { value, selected: value === options.date_order }, label)));
  const onsubmit = (event) => {
    event.preventDefault();
    const columns = column.value.split(",").map((each) => each.trim()).filter(Boolean);
    retry({ column: columns, date_order: order.value || undefined, encoding: encoding.value || undefined });
  };
  return h("form.fields", { onsubmit },
    h("label.field.wide", null, "--column", column),
    h("label.field", null, "--date-order", order),
    h("label.field", null, "--encoding", encoding),
    h("button", null, "Try again"));
}
