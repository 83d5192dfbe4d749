// Numbers and names as the page words them.
import type { Link, Place } from "./protocol";

const grouped = new Intl.NumberFormat("en");
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const count = (n: number): string => grouped.format(n);

export const counted = (n: number, one: string, many = `${one}s`): string =>
  `${count(n)} ${n === 1 ? one : many}`;

function scaled(amount: number, step: number, units: string[]): string {
  let unit = 0;
  for (; amount >= 999.5 && unit < units.length - 1; unit++) amount /= step;
  return `${threeDigits.format(amount)} ${units[unit] ?? ""}`;
}

export const bytes = (n: number): string => scaled(n, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
export const duration = (ns: number): string => scaled(ns, 1000, ["ns", "µs", "ms", "s"]);

/** A float with few digits, for where room is short. Whole numbers stay whole. */
export const rounded = (n: number, digits = 6): string =>
  String(Number.isInteger(n) ? n : Number(n.toPrecision(digits)));

export const percent = (part: number, whole: number): string =>
  `${whole > 0 ? (100 * part) / whole : 0}%`;

export const clamp = (n: number, least: number, greatest: number): number =>
  Math.max(least, Math.min(greatest, n));

export const archetypeOf = (entity: string): string => entity.replace(/:\d+:\d+$/, "");

/** By slot, as the library prints it. One that has no slot goes by its identity. */
export const entityName = ({ entity, slot }: Pick<Link, "entity"> & Partial<Link>): string =>
  slot ? `${archetypeOf(entity)} ${slot}` : entity.replace(/:(\d+:\d+)$/, " #$1");

export const placeName = ({ entity, global, field }: Place): string =>
  entity === undefined
    ? [global, field].filter(Boolean).join(".")
    : [field, entityName({ entity })].filter(Boolean).join(" of ");
