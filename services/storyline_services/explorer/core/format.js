// Numbers and times for people. Every time is in UTC, as in the API and the reports.

export const count = new Intl.NumberFormat("en-US").format;
export const percent = new Intl.NumberFormat("en-US", { style: "percent" }).format;
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const timeFormat = (write) => (time) => write(utcParts(time));
export const day = timeFormat(({ date, month, year }) => `${date} ${month} ${year}`);
export const clock = timeFormat(({ date, month, hours }) => `${date} ${month}, ${hours}`);
export const minute = timeFormat(({ date, month, year, hours }) => `${date} ${month} ${year}, ${hours}`);
/** A post's time. Midnight stands for a date without a time of day. */
export const moment = (time) => (new Date(time) % 86_400_000 ? minute(time) : day(time));
export const days = (first, last) => [...new Set([day(first), day(last)])].join(" to ");

/** "in 13 minutes" or "over 3 days". Two midnights are dates that have no time of day. */
export function span(first, last) {
  const [start, end] = [first, last].map((time) => new Date(time) / 1000);
  const seconds = end - start;
  if (start % 86400 === 0 && end % 86400 === 0) return seconds ? `over ${count(seconds / 86400 + 1)} days` : "on one day";
  if (seconds > 2 * 86400) return `over ${count(Math.ceil(seconds / 86400))} days`;
  const [length, unit] = seconds > 7200 ? [3600, "hour"] : [60, "minute"];
  return `in ${plural(Math.max(Math.ceil(seconds / length), 1), unit)}`;
}

/** Splits a time into `{ date: 2, month: "Sep", year: "2015", hours: "09:30" }`. */
export function utcParts(time) {
  const [, date, month, year, hours] = new Date(time).toUTCString().split(" ");
  return { date: Number(date), month, year, hours: hours?.slice(0, 5) };
}

/** The shortest way to write an instant in a request. */
export function instant(date) {
  return `${date.toISOString().slice(0, 16)}Z`.replace("T00:00Z", "");
}

export function duration(seconds) {
  const units = [[86400, "day"], [3600, "hour"], [60, "minute"]];
  const [length, unit] = units.find(([length]) => seconds >= length) ?? [1, "second"];
  return plural(Math.floor(Math.max(seconds, 0) / length), unit);
}
