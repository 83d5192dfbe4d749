// The map's geometry and drawing.
import { clamp, rounded } from "../format";
import type { Bounds, Points } from "../protocol";
import type { Theme } from "../theme";
import type { Size } from "../widgets";

/** The point in the middle, and the pixels to a unit. */
export interface Camera {
  x: number;
  y: number;
  scale: number;
}

export interface Viewport extends Camera, Size {
  /** 1 if y grows down the screen, or else -1. */
  down: number;
}

export type Position = [x: number, y: number];

export interface Layer {
  name: string;
  points: Points;
  /** An index of `markers`, for another archetype that is shown around the query's. */
  marker?: number;
}

/** Colours, and which of them a value takes. */
export interface Palette {
  colors: string[];
  index: (value: number) => number;
}

/** Outlines within a square from -1 to 1. */
export const markers = [
  "M-.8-.8H.8V.8H-.8z",
  "M0-1L1 0 0 1-1 0z",
  "M0-.9L1 .8H-1z",
  "M0 .9L1-.8H-1z",
];

const POINT_BYTES = 28;
/** More points than this are drawn as plain squares, which is many times as fast. */
const FEW = 3000;
/** Another archetype with more than this is only a haze. */
const FEW_MARKERS = 150;

export const isHaze = ({ marker, points }: Layer): boolean =>
  marker !== undefined && points.count > FEW_MARKERS;

const float = (points: Points, i: number, offset: number) =>
  points.data.getFloat32(i * POINT_BYTES + offset, true);
const word = (points: Points, i: number, offset: number) =>
  points.data.getUint32(i * POINT_BYTES + offset, true);

export const toScreen = (view: Viewport, x: number, y: number): Position => [
  view.width / 2 + (x - view.x) * view.scale,
  view.height / 2 + (y - view.y) * view.scale * view.down,
];

export const toWorld = (view: Viewport, left: number, top: number): Position => [
  view.x + (left - view.width / 2) / view.scale,
  view.y + ((top - view.height / 2) / view.scale) * view.down,
];

/** What is in sight, and `spare` times as much around it. */
export function boundsOf(view: Viewport, spare: number): Bounds {
  const across = (view.width / view.scale) * (0.5 + spare);
  const along = (view.height / view.scale) * (0.5 + spare);
  return [view.x - across, view.y - along, view.x + across, view.y + along];
}

export function fit(layers: Layer[], { width, height }: Size): Camera | undefined {
  const extents = layers.flatMap(({ points }) => (points.extent ? [points.extent] : []));
  if (extents.length === 0 || width === 0 || height === 0) return undefined;
  const [x0, y0] = [Math.min(...extents.map((e) => e[0])), Math.min(...extents.map((e) => e[1]))];
  const [x1, y1] = [Math.max(...extents.map((e) => e[2])), Math.max(...extents.map((e) => e[3]))];
  const scale = 0.9 * Math.min(width / (x1 - x0), height / (y1 - y0));
  return { x: (x0 + x1) / 2, y: (y0 + y1) / 2, scale: Number.isFinite(scale) ? scale : 20 };
}

/** Keeps what lies at `around`, on the screen, where it is. */
export function zoom(view: Viewport, factor: number, around: Position): Camera {
  const scale = clamp(view.scale * factor, 1e-30, 1e30);
  const [x, y] = toWorld(view, ...around);
  const kept = view.scale / scale;
  return { x: x + (view.x - x) * kept, y: y + (view.y - y) * kept, scale };
}

export interface Hit {
  entity: string;
  at: Position;
  /** Of a point of the query. */
  color?: number;
  /** How many the point stands for. */
  entities: number;
}

export function nearest(view: Viewport, layers: Layer[], to: Position, reach: number) {
  const [x, y] = toWorld(view, ...to);
  let best: Hit | undefined;
  let least = reach / view.scale;
  for (const layer of layers) {
    const { points, marker } = layer;
    // A marker is drawn over the crowd, so a click within it is for it.
    const radius = marker !== undefined && !isHaze(layer) ? 5 / view.scale : 0;
    for (let i = 0; i < points.count; i++) {
      const [dx, dy] = [float(points, i, 0) - x, float(points, i, 4) - y];
      const distance = Math.sqrt(dx * dx + dy * dy) - radius;
      if (distance >= least) continue;
      least = distance;
      const archetype = points.archetypes[word(points, i, 16)] ?? "";
      best = {
        entity: `${archetype}:${word(points, i, 20)}:${word(points, i, 24)}`,
        at: [x + dx, y + dy],
        color: marker === undefined ? float(points, i, 8) : undefined,
        entities: word(points, i, 12),
      };
    }
  }
  return best;
}

type Context = CanvasRenderingContext2D;

function paintGrid(context: Context, view: Viewport, theme: Theme): void {
  const least = 90 / view.scale;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((n) => n * power >= least) ?? 10);
  const [x0, y0] = boundsOf(view, 0);
  context.font = `10px ${theme.color("sans")}`;
  for (let i = 0; i <= Math.max(view.width, view.height) / 90; i++) {
    const [x, y] = [(Math.ceil(x0 / step) + i) * step, (Math.ceil(y0 / step) + i) * step];
    const [left, top] = toScreen(view, x, y);
    context.fillStyle = theme.color("line-soft");
    context.fillRect(Math.round(left), 0, 1, view.height);
    context.fillRect(0, Math.round(top), view.width, 1);
    context.fillStyle = theme.color("faint");
    if (left > 40) context.fillText(rounded(x, 9), left + 4, 12);
    if (top > 28) context.fillText(rounded(y, 9), 5, top - 4);
  }
}

function paintDots(
  context: Context,
  view: Viewport,
  points: Points,
  palette: Palette,
  largest: number,
): void {
  const radius = clamp(130 / Math.sqrt(points.count), 0.9, largest);
  // Setting a colour costs more than drawing a point, so the points go colour by colour.
  const groups = palette.colors.map((): number[] => []);
  for (let i = 0; i < points.count; i++) groups[palette.index(float(points, i, 8))]?.push(i);
  groups.forEach((group, color) => {
    context.fillStyle = palette.colors[color] ?? "";
    for (const i of group) {
      const [left, top] = toScreen(view, float(points, i, 0), float(points, i, 4));
      if (points.count > FEW) {
        context.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
      } else {
        context.beginPath();
        context.arc(left, top, radius, 0, 2 * Math.PI);
        context.fill();
      }
    }
  });
}

function paintMarkers(context: Context, view: Viewport, layer: Layer, theme: Theme): void {
  const { points, marker = 0 } = layer;
  const shape = new Path2D(markers[marker]);
  const all = new Path2D();
  for (let i = 0; i < points.count; i++) {
    const [e, f] = toScreen(view, float(points, i, 0), float(points, i, 4));
    all.addPath(shape, { a: 4.5, d: 4.5, e, f });
  }
  context.fillStyle = theme.color("surface");
  context.strokeStyle = theme.color("soft");
  context.lineWidth = 1.25;
  context.fill(all);
  context.stroke(all);
}

export function paint(
  canvas: HTMLCanvasElement,
  view: Viewport,
  layers: Layer[],
  palette: Palette,
  theme: Theme,
): void {
  canvas.width = Math.round(view.width * devicePixelRatio);
  canvas.height = Math.round(view.height * devicePixelRatio);
  const context = canvas.getContext("2d");
  if (!context) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  paintGrid(context, view, theme);
  const others = layers.filter(({ marker }) => marker !== undefined);
  const haze = { colors: [theme.color("haze")], index: () => 0 };
  for (const { points } of others.filter(isHaze)) paintDots(context, view, points, haze, 2);
  for (const { points, marker } of layers)
    if (marker === undefined) paintDots(context, view, points, palette, 5);
  for (const layer of others) if (!isHaze(layer)) paintMarkers(context, view, layer, theme);
}
