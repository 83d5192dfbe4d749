// The map: a query's entities by any two numbers, coloured by any field.
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { ask } from "../client";
import { archetypeOf, clamp, count, counted, rounded } from "../format";
import { useLoad } from "../load";
import type { Archetype, Schema } from "../protocol";
import { go, slide } from "../route";
import { type Field, fieldsOf, isNumeric, queried } from "../schema";
import { entityRoute, useSession } from "../session";
import { Choice, Empty, handleKey, IconButton, Pending, useSize } from "../widgets";
import { colouring, Legend } from "./legend";
import {
  boundsOf,
  type Camera,
  fit,
  type Hit,
  isHaze,
  type Layer,
  markers,
  nearest,
  paint,
  type Position,
  toScreen,
  toWorld,
  type Viewport,
  zoom,
} from "./painter";
import { QueryBox, WithQuery } from "./query";

/** Beyond this many in sight, the server gives one point for each bin of a few pixels. */
const MOST_POINTS = 30_000;
const MOST_OTHER_POINTS = 5000;
const BIN_PIXELS = 2;
/** The share of the map's size that is fetched beyond each edge. */
const SPARE = 0.1;
const REACH_PIXELS = 12;
const DRAG_PIXELS = 4;
const PAN_PIXELS = 48;

const numbersOf = (schema: Schema, archetype: Archetype | undefined): string[] =>
  (archetype ? fieldsOf(schema, archetype) : [])
    .filter(({ type }) => isNumeric(type))
    .map(({ field }) => field);

/** Two fields that look like a position. */
function guessPosition(numbers: string[]): [string, string] | undefined {
  const pairs = numbers.flatMap((x, i): [string, string][] => {
    const y = numbers[i + 1];
    return y !== undefined && /(^|[._])x$|\[0\]$/i.test(x) && /y$|\[1\]$/i.test(y) ? [[x, y]] : [];
  });
  return pairs.find(([x]) => /pos|loc|transl/i.test(x)) ?? pairs[0];
}

function parseCamera(text: string | undefined): Camera | undefined {
  const [x = NaN, y = NaN, scale = NaN] = text?.split("_").map(Number) ?? [];
  return [x, y, scale].every(Number.isFinite) && scale > 0 ? { x, y, scale } : undefined;
}

const look = ({ x, y, scale }: Camera) =>
  slide({ camera: [x, y, scale].map((n) => rounded(n, 8)).join("_") });

/** Where the selected entity is, whether or not a point stands for it. */
function useSelected(x: string, y: string): Position | undefined {
  const { route, tick, stamp } = useSession();
  const { entity } = route;
  const coordinate = async (field: string) =>
    Number((await ask("get", { entity, field, tick })).value);
  return useLoad(entity ? () => Promise.all([coordinate(x), coordinate(y)]) : null, {
    subject: [entity, x, y],
    detail: tick,
    stamp,
  }).data;
}

function Canvas(props: { query: string; x: string; y: string; color: Field | undefined }) {
  const { schema, route, theme, tick, stamp } = useSession();
  const { query, x, y } = props;
  const color = props.color?.field;
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<{ from: Position; view: Viewport; moved: boolean }>();
  const size = useSize(frame);
  const [hover, setHover] = useState<Hit>();
  const selected = useSelected(x, y);

  const archetype = queried(schema, query);
  const others = useMemo(
    () =>
      schema.archetypes
        .filter((other) => other !== archetype && !archetype?.members?.includes(other.name))
        .filter((other) => [x, y].every((field) => numbersOf(schema, other).includes(field)))
        .slice(0, markers.length)
        .map(({ name }) => name),
    [schema, archetype, x, y],
  );
  const hidden = route.hide?.split(",") ?? [];

  // What was fitted stays, or the map would shake with its outermost entity.
  const [fitted, setFitted] = useState<Layer[]>();
  const chosen = parseCamera(route.camera);
  const camera = chosen ?? fit(fitted ?? [], size);
  const view = camera && { ...camera, ...size, down: route.flip ? -1 : 1 };
  const bounds = chosen && view && view.width > 0 ? boundsOf(view, SPARE) : undefined;

  const loadLayers = async (): Promise<Layer[]> => {
    const bins = (pixels: number) => clamp(Math.round(pixels / BIN_PIXELS), 16, 512);
    const shared = { x, y, bounds, tick, width: bins(size.width), height: bins(size.height) };
    const points = await ask("points", { ...shared, query, color, limit: MOST_POINTS });
    const layers: Layer[] = [{ name: query, points }];
    for (const [marker, name] of others.entries()) {
      if (hidden.includes(name)) continue;
      const around = await ask("points", { ...shared, query: name, limit: MOST_OTHER_POINTS });
      layers.push({ name, points: around, marker });
    }
    return layers;
  };
  const { data: layers, error } = useLoad(size.width > 0 ? loadLayers : null, {
    subject: [query, color],
    detail: [bounds, size, tick, others, hidden],
    stamp,
  });
  const points = layers?.[0]?.points;
  useEffect(() => {
    if (!fitted && points?.extent) setFitted(layers);
  }, [layers]);

  const colours = useMemo(
    () => colouring(props.color, points?.range ?? undefined, theme),
    [color, points?.range?.join(), theme],
  );
  useEffect(() => {
    if (canvas.current && view) paint(canvas.current, view, layers ?? [], colours, theme);
  }, [layers, colours, JSON.stringify(view)]);

  const middle: Position = [size.width / 2, size.height / 2];
  const pointer = (event: MouseEvent): Position => [event.offsetX, event.offsetY];
  const find = (at: Position, reach: number) => view && nearest(view, layers ?? [], at, reach);
  const select = (hit: Hit | undefined) => {
    if (!hit) return;
    const follows = !route.global && archetypeOf(route.entity ?? "") === archetypeOf(hit.entity);
    go(follows ? { entity: hit.entity } : entityRoute(hit.entity));
  };
  const pan = (from: Viewport | undefined, left: number, top: number) => {
    if (!from) return;
    const [toX, toY] = toWorld(from, from.width / 2 + left, from.height / 2 + top);
    look({ x: toX, y: toY, scale: from.scale });
  };
  const magnify = (factor: number, around = middle) => {
    if (view) look(zoom(view, factor, around));
  };
  const refit = () => {
    setFitted(layers);
    go({ camera: undefined });
  };
  const placed = (at: Position) => {
    const [left, top] = view ? toScreen(view, ...at) : middle;
    return { left: `${left}px`, top: `${top}px` };
  };
  const toggle = (name: string) => {
    const next = hidden.includes(name) ? hidden.filter((n) => n !== name) : [...hidden, name];
    go({ hide: next.join() || undefined });
  };
  const colorText = (value: number | undefined) => {
    if (color === undefined || value === undefined) return undefined;
    const named = colours.names.find(([, candidate]) => Object.is(candidate, value))?.[0];
    const text = named ?? (colours.range && rounded(value));
    return text && `${color} ${text}`;
  };

  return (
    <div class="map" ref={frame}>
      <canvas
        ref={canvas}
        class={hover ? "pick" : ""}
        tabIndex={0}
        role="application"
        aria-label="Map: arrows pan, plus and minus zoom, Enter selects at the centre"
        onWheel={(event) => {
          event.preventDefault();
          const pixels = event.deltaY * (event.deltaMode === 0 ? 1 : 30);
          magnify(Math.exp(-pixels / 400), pointer(event));
        }}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          drag.current = view && { from: pointer(event), view, moved: false };
        }}
        onPointerMove={(event) => {
          const held = drag.current;
          setHover(held ? undefined : find(pointer(event), REACH_PIXELS));
          if (!held) return;
          const [left, top] = [held.from[0] - event.offsetX, held.from[1] - event.offsetY];
          held.moved ||= Math.hypot(left, top) > DRAG_PIXELS;
          if (held.moved) pan(held.view, left, top);
        }}
        onPointerUp={(event) => {
          if (drag.current?.moved === false) select(find(pointer(event), REACH_PIXELS));
          drag.current = undefined;
        }}
        onPointerCancel={() => (drag.current = undefined)}
        onPointerLeave={() => setHover(undefined)}
        onKeyDown={(event) =>
          handleKey(event, {
            ArrowLeft: () => pan(view, -PAN_PIXELS, 0),
            ArrowRight: () => pan(view, PAN_PIXELS, 0),
            ArrowUp: () => pan(view, 0, -PAN_PIXELS),
            ArrowDown: () => pan(view, 0, PAN_PIXELS),
            "+": () => magnify(1.5),
            "=": () => magnify(1.5),
            "-": () => magnify(1 / 1.5),
            "0": refit,
            Enter: () => select(find(middle, Infinity)),
          })
        }
      />
      <span class="crosshair" />
      {view && selected?.every(Number.isFinite) && <span class="ring" style={placed(selected)} />}
      {hover && (
        <span class="tip" style={placed(hover.at)}>
          <strong>{archetypeOf(hover.entity)}</strong>
          {hover.entities > 1 && ` and ${count(hover.entities - 1)} more`} at{" "}
          {hover.at.map((n) => rounded(n, 5)).join(", ")} <code>{colorText(hover.color)}</code>
        </span>
      )}
      {!points && <Pending error={error} />}
      {points && !points.extent && <Empty title="No entity has this position" />}
      {points && (
        <div class="legend" role="group" aria-label="Legend">
          <strong title={points.binned ? "Neighbours share a point. Zoom in to part them." : ""}>
            {counted(points.total, "entity", "entities")}
          </strong>
          {color !== undefined && <Legend field={color} colours={colours} />}
          {others.map((name, marker) => (
            <button key={name} aria-pressed={!hidden.includes(name)} onClick={() => toggle(name)}>
              <svg viewBox="-1.3 -1.3 2.6 2.6" aria-hidden>
                {layers.some((layer) => layer.marker === marker && isHaze(layer)) ? (
                  <circle r="0.6" />
                ) : (
                  <path d={markers[marker]} />
                )}
              </svg>
              {name}
            </button>
          ))}
        </div>
      )}
      <div class="zoom">
        <IconButton icon="plus" label="Zoom in" onClick={() => magnify(1.5)} />
        <IconButton icon="minus" label="Zoom out" onClick={() => magnify(1 / 1.5)} />
        <IconButton icon="fit" label="Fit" onClick={refit} />
        <IconButton
          icon="flip"
          label="Make y point up"
          pressed={route.flip !== undefined}
          onClick={() => go({ flip: route.flip ? undefined : "1" })}
        />
      </div>
    </div>
  );
}

function QueryMap({ query }: { query: string }) {
  const { schema, route } = useSession();
  const archetype = queried(schema, query);
  const fields = archetype ? fieldsOf(schema, archetype) : [];
  const numbers = numbersOf(schema, archetype);
  const guess = guessPosition(numbers) ?? numbers;
  // For an unknown archetype, the server's message is the better one.
  const x = route.x ?? guess[0] ?? (archetype ? undefined : "x");
  const y = route.y ?? guess[1] ?? x;
  const axis = (name: "x" | "y", value = "") => (
    <Choice
      label={name}
      value={value}
      options={numbers}
      onChange={(field) => go({ query, [name]: field, camera: undefined })}
    />
  );
  return (
    <>
      <div class="bar wrap">
        <QueryBox query={query} invalid={!archetype} />
        {axis("x", x)}
        {axis("y", y)}
        <Choice
          label="Colour"
          value={route.color ?? ""}
          none="none"
          options={fields.map(({ field }) => field)}
          onChange={(field) => go({ query, color: field || undefined })}
        />
      </div>
      {x === undefined || y === undefined ? (
        <Empty title="Nothing to place">{archetype?.name} has no field that holds a number.</Empty>
      ) : (
        <Canvas
          key={JSON.stringify([archetype?.name, x, y])}
          query={query}
          x={x}
          y={y}
          color={fields.find(({ field }) => field === route.color)}
        />
      )}
    </>
  );
}

export function MapView() {
  const { schema } = useSession();
  return (
    <WithQuery suits={(archetype) => guessPosition(numbersOf(schema, archetype)) !== undefined}>
      {(query) => <QueryMap query={query} />}
    </WithQuery>
  );
}
