// Numbers and times for people. Every time is in UTC, as in the API and the reports.

export const count = d3.format(",");
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const day = (time) => d3.utcFormat("%-d %b %Y")(new Date(time));
export const clock = (time) => d3.utcFormat("%-d %b, %H:%M")(new Date(time));
export const minute = (time) => d3.utcFormat("%-d %b %Y, %H:%M")(new Date(time));
export const days = (first, last) => [...new Set([day(first), day(last)])].join(" to ");

/** The shortest way to write an instant in a request. */
export function instant(date) {
  return `${date.toISOString().slice(0, 16)}Z`.replace("T00:00Z", "");
}

export function age(seconds) {
  const units = [[86400, "day"], [3600, "hour"], [60, "minute"]];
  const [length, unit] = units.find(([length]) => seconds >= length) ?? [1, "second"];
  return plural(Math.floor(Math.max(seconds, 0) / length), unit);
}
