// A field's history: its plot, and each change with who made it.
import { useEffect, useRef, useState } from "preact/hooks";
import { ask } from "./client";
import { Life } from "./entity";
import { archetypeOf, clamp, count, counted } from "./format";
import { useLoad } from "./load";
import { Plot } from "./plot";
import type { Change, Place, Schema } from "./protocol";
import { go, slide } from "./route";
import { isNumeric, leaves, type Shape, shapeAt, shapeOfField, typeOf } from "./schema";
import { goToTick, samePlace, type Session, traceRoute, useSession } from "./session";
import { Inline } from "./values";
import {
  authorColor,
  AuthorName,
  authorName,
  Empty,
  handleKey,
  Icon,
  IconButton,
  Pending,
  PlaceName,
  RouteLink,
  Swatch,
} from "./widgets";

const LISTED = 200;
/** How far the list reaches beyond a tick that it had to fetch. */
const TICKS_AHEAD = 10;
const EVERY_MS = 400;

export const shapeOfPlace = (schema: Schema, { entity, global, field = "" }: Place): Shape =>
  entity === undefined
    ? shapeAt(schema, { type: global }, field)
    : shapeOfField(schema, archetypeOf(entity), field);

export function toggleWatch({ status, act }: Session, place: Place): void {
  const existing = status.watches.find((watch) => samePlace(watch, place));
  if (existing) act("unwatch", { watch: existing.watch });
  else act("watch", place);
}

export const closeHistory = (): void =>
  go({ global: undefined, field: undefined, span: undefined });

function parseSpan(text = ""): { from: number; to: number } | undefined {
  const [, from, to] = /^(\d+)-(\d+)$/.exec(text) ?? [];
  return from && to ? { from: Number(from), to: Number(to) } : undefined;
}

/** Newest first. `earlier` and `later` are ticks that lead to changes beyond these. */
function Changes(props: { changes: Change[]; shape: Shape; earlier?: number; later?: number }) {
  const { tick } = useSession();
  const { shape, earlier, later } = props;
  const changes = [...props.changes].reverse();
  const list = useRef<HTMLDivElement>(null);
  // The change that gave the field the value that is shown.
  const current = tick === undefined ? -1 : changes.findIndex((change) => change.tick <= tick);
  useEffect(() => {
    list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [tick, current < 0]);

  const older = changes.find((change) => change.tick < (tick ?? Infinity))?.tick ?? earlier;
  const newer = props.changes.find((change) => change.tick > (tick ?? Infinity))?.tick ?? later;
  const move = (to: number | undefined) => () => {
    if (to !== undefined) slide({ tick: String(to) });
  };
  const more = (to: number | undefined, text: string) =>
    to !== undefined && (
      <tr>
        <td colSpan={5}>
          <button class="quiet" onClick={() => goToTick(to)}>
            {text}
          </button>
        </td>
      </tr>
    );

  return (
    <div
      class="changes scroll"
      ref={list}
      tabIndex={0}
      role="group"
      aria-label="Changes: the arrows go to each one's tick"
      onKeyDown={(event) => handleKey(event, { ArrowDown: move(older), ArrowUp: move(newer) })}
    >
      <table>
        <thead>
          <tr>
            <th class="right">Tick</th>
            <th class="right">Old</th>
            <th aria-label="became" />
            <th>New</th>
            <th>By</th>
          </tr>
        </thead>
        <tbody>
          {more(later, "Later changes")}
          {changes.map((change, i) => (
            <tr
              key={i}
              class="pick"
              aria-current={i === current ? "true" : undefined}
              onClick={() => goToTick(change.tick)}
            >
              <td class="right">{count(change.tick)}</td>
              <td class="right mono old">
                <Inline shape={shape} value={change.old} exact tabIndex={-1} />
              </td>
              <td class="faint arrow">→</td>
              <td class="mono">
                <Inline shape={shape} value={change.new} exact tabIndex={-1} />
              </td>
              <td>
                <AuthorName by={change.by} tabIndex={-1} />
              </td>
            </tr>
          ))}
          {more(earlier, "Earlier changes")}
        </tbody>
      </table>
    </div>
  );
}

export function HistoryPanel({ place }: { place: Place }) {
  const session = useSession();
  const { status, schema, tick, liveStamp, live } = session;
  const span = parseSpan(session.route.span);
  const [until, setUntil] = useState<number>();
  const load = (to: number | undefined) => () =>
    ask("history", { ...place, from: span?.from, to, limit: LISTED });
  const options = { subject: place, stamp: liveStamp, every: EVERY_MS };
  const { data, error } = useLoad(status.history && load(span?.to), { ...options, detail: span });
  const part = useLoad(until === undefined ? null : load(until), {
    ...options,
    detail: [span, until],
  });

  // A reply lists only the last changes, so the list follows the shown tick when that leaves it.
  const listed = part.data ?? data;
  const changes = listed?.changes ?? [];
  const oldest = listed && listed.total > changes.length ? changes[0]?.tick : undefined;
  useEffect(() => {
    if (tick === undefined || !data) setUntil(undefined);
    else if (tick < (oldest ?? 0) || tick > (until ?? Infinity))
      setUntil(
        tick + TICKS_AHEAD < data.to ? clamp(tick + TICKS_AHEAD, data.from, data.to) : undefined,
      );
  }, [tick, oldest, !data]);

  // In a narrow window it opens below the fold.
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    panel.current?.scrollIntoView({ block: "nearest" });
  }, []);

  const shape = shapeOfPlace(schema, place);
  const numbers = leaves(schema, place.field ?? "", shape)
    .filter(({ type }) => isNumeric(type))
    .map(({ field }) => ({ field: field.replace(/^\./, "") }))
    .slice(0, 6);
  const authors = new Map(changes.map(({ by }) => [by.kind + authorName(by), by]));
  const watched = status.watches.some((watch) => samePlace(watch, place));

  return (
    <section ref={panel} class="history" aria-label="History">
      <header class="bar">
        <h2>
          <PlaceName place={place} />
        </h2>
        {data && <span class="badge">{counted(data.total, "change")}</span>}
        <span class="authors">
          {[...authors].map(([key, by]) => (
            <span class="author" key={key}>
              <Swatch color={authorColor(by)} />
              {authorName(by)}
            </span>
          ))}
        </span>
        {data && (data.created ?? data.deleted) && <Life history={data} />}
        {span && (
          <button onClick={() => go({ span: undefined })}>
            Ticks {count(span.from)}–{count(span.to)} <Icon name="close" />
          </button>
        )}
        {live && (
          <button
            aria-pressed={watched}
            title="Pause the program when this field changes (w)"
            onClick={() => toggleWatch(session, place)}
          >
            <Icon name="eye" /> Watch
          </button>
        )}
        <IconButton icon="close" label="Close history" onClick={closeHistory} />
      </header>
      {!status.history ? (
        <Empty title="Nothing is recorded">
          {status.source === "save"
            ? "A save holds one moment. View a recording to see who changed a value."
            : "This program keeps no history."}
        </Empty>
      ) : !data ? (
        <Pending error={error} />
      ) : (
        <div class="panes">
          {data.plot && (
            <Plot
              history={data}
              changes={changes}
              type={typeOf(schema, shape)}
              onZoom={(from, to) => go({ span: from < to ? `${from}-${to}` : undefined })}
            />
          )}
          {!data.plot && numbers.length > 0 && (
            <div class="plot empty">
              <strong>Plot one of its numbers</strong>
              {numbers.map(({ field }) => (
                <p key={field}>
                  <RouteLink to={traceRoute({ ...place, field })}>{field}</RouteLink>
                </p>
              ))}
            </div>
          )}
          {data.total === 0 ? (
            <Empty title="No changes">
              Nothing changed it from tick {count(data.from)} to {count(data.to)}.
            </Empty>
          ) : (
            <Changes
              changes={changes}
              shape={shape}
              earlier={oldest === undefined ? undefined : Math.max(data.from, oldest - 1)}
              later={until === undefined ? undefined : until + 1}
            />
          )}
        </div>
      )}
    </section>
  );
}
