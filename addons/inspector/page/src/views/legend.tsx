// The map's colours, and what they mean.
import { clamp, rounded } from "../format";
import { type Field, isNumeric } from "../schema";
import { SERIES, type Theme } from "../theme";
import type { Palette } from "./painter";

const RAMP_STOPS = 5;
const RAMP_STEPS = 32;

export interface Colouring extends Palette {
  /** The colours that have names. */
  names: [name: string, value: number][];
  range?: [number, number];
}

function ramp(theme: Theme): string[] {
  // The stops are written as #rrggbb.
  const channel = (stop: number, i: number) =>
    parseInt(theme.color(`ramp-${stop}`).slice(1 + 2 * i, 3 + 2 * i), 16);
  return Array.from({ length: RAMP_STEPS }, (_, step) => {
    const at = (step / (RAMP_STEPS - 1)) * (RAMP_STOPS - 1);
    const stop = Math.min(Math.floor(at), RAMP_STOPS - 2);
    const mixed = [0, 1, 2].map(
      (i) => channel(stop, i) + (channel(stop + 1, i) - channel(stop, i)) * (at - stop),
    );
    return `rgb(${mixed.map(Math.round).join(" ")})`;
  });
}

/** The first colour is for what is absent, so that all else is drawn over it. */
export function colouring(
  field: Field | undefined,
  range: [number, number] | undefined,
  theme: Theme,
): Colouring {
  if (!field) return { colors: [theme.color("accent")], index: () => 0, names: [] };
  const { type } = field;
  const absent: Colouring["names"] = field.optional ? [["absent", NaN]] : [];
  const using = (colors: string[], pick: (value: number) => number) => ({
    colors: [theme.color("haze"), ...colors],
    index: (value: number) => (Number.isNaN(value) ? 0 : 1 + pick(value)),
  });

  if (isNumeric(type)) {
    const [least, greatest] = range ?? [0, 0];
    const share = (value: number) =>
      greatest > least ? (value - least) / (greatest - least) : 0.5;
    const pick = (value: number) => Math.round(clamp(share(value), 0, 1) * (RAMP_STEPS - 1));
    return { ...using(ramp(theme), pick), names: absent, range };
  }
  const series = Array.from({ length: SERIES }, (_, i) => theme.color(`series-${i}`));
  if (!type) {
    const pick = (value: number) => value - 1;
    return { ...using(series, pick), names: [["present", 1], ...absent] };
  }
  const named: Colouring["names"] =
    type.kind === "bool"
      ? ["false", "true"].map((name, value) => [name, value])
      : (type.enumerators ?? []).map(({ name, value }) => [name, Math.fround(Number(value))]);
  const places = new Map(named.map(([, value], i) => [value, i]));
  const pick = (value: number) => (places.get(value) ?? Math.abs(value)) % SERIES;
  return { ...using(series, pick), names: [...named, ...absent] };
}

export function Legend({ field, colours }: { field: string; colours: Colouring }) {
  const { colors, range, names } = colours;
  // What the colours cannot tell from zero is zero.
  const end = (n: number) =>
    range && Math.abs(n) < (range[1] - range[0]) / 1e4 ? "0" : rounded(n, 4);
  return (
    <>
      <code>{field}</code>
      {range && (
        <div class="ramp">
          <div style={{ background: `linear-gradient(90deg, ${colors.slice(1).join()})` }} />
          <span>{end(range[0])}</span>
          <span>{end(range[1])}</span>
        </div>
      )}
      {names.map(([name, value]) => (
        <span class="author" key={name}>
          <span class="swatch" style={{ background: colors[colours.index(value)] }} />
          {name}
        </span>
      ))}
    </>
  );
}
