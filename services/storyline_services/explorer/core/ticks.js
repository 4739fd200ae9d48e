// The ticks of a time axis: round times in UTC, and their labels.

import { utcParts } from "./format.js";

const [SECOND, MINUTE, HOUR, DAY] = [1e3, 6e4, 36e5, 864e5];
const MONTH = 30 * DAY;
const SUNDAY = 3 * DAY; // the first of 1970
const STEPS = [
  [SECOND, 1, 5, 15, 30], [MINUTE, 1, 5, 15, 30], [HOUR, 1, 3, 6, 12], [DAY, 1, 2, 7],
  [MONTH, 1, 3], [12 * MONTH, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000],
].flatMap(([unit, ...multiples]) => multiples.map((multiple) => multiple * unit));

/** About `count` round times from `start` to `end`, all in milliseconds. */
export function timeTicks(start, end, count) {
  const misfit = (step) => Math.abs(Math.log((step * count) / (end - start)));
  const step = STEPS.reduce((best, each) => (misfit(each) < misfit(best) ? each : best));
  const origin = step === 7 * DAY ? SUNDAY : 0;
  const nth = (n) => (step < MONTH ? origin + n * step : new Date(0).setUTCFullYear(0, (n * step) / MONTH));
  const months = new Date(start).getUTCFullYear() * 12 + new Date(start).getUTCMonth();
  const ticks = [];
  for (let n = Math.floor((step < MONTH ? start - origin : months * MONTH) / step); nth(n) <= end; n++) {
    if (nth(n) >= start) ticks.push(nth(n));
  }
  return ticks;
}

/** Labels a tick by its finest unit. The first tick, `at` 0, says the day or year too. */
export function tickLabel(time, at) {
  const { date, month, year, hours } = utcParts(time);
  if (time % DAY) return at ? hours : `${date} ${month}, ${hours}`;
  if (date > 1) return at ? `${date} ${month}` : `${date} ${month} ${year}`;
  return month === "Jan" ? year : at ? month : `${month} ${year}`;
}
