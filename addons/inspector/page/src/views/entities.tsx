// The table of a query's entities. Only the rows in sight are fetched and rendered.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ask } from "../client";
import { clamp, counted } from "../format";
import { useLoad } from "../load";
import type { Component, Row, Schema, Value } from "../protocol";
import { go, type Route } from "../route";
import {
  componentFields,
  isIsotope,
  isNumeric,
  leaves,
  member,
  partsOf,
  queried,
  type Shape,
  typeOf,
} from "../schema";
import { entityRoute, useSession } from "../session";
import { Inline } from "../values";
import { Empty, EntityName, handleKey, Pending } from "../widgets";
import { QueryBox, WithQuery } from "./query";
import { useVirtual } from "./virtual";

const ROW_HEIGHT = 28;
/** Rows are fetched in multiples of this, with as many to spare on each side. */
const BLOCK = 32;
const MOST_ROWS = 500;
const OVERSCAN = 8;
/** A component with more scalars, or an isotope with more keys, gets a single column. */
const MOST_SPREAD = 6;

interface Column {
  field: string;
  shape: Shape;
  numeric: boolean;
  sortable: boolean;
  width: number;
  read: (row: Row) => Value | undefined;
}

type Keyed = { key: number | string; name?: string; value: Value }[];

function descend(schema: Schema, shape: Shape, value: Value | undefined, path: string) {
  while (path && value !== undefined) {
    const part = partsOf(schema, shape, value)?.parts.find(
      ({ suffix }) => path.startsWith(suffix) && /^($|[.[])/.test(path.slice(suffix.length)),
    );
    if (!part) return undefined;
    ({ shape, value } = part);
    path = path.slice(part.suffix.length);
  }
  return value;
}

function columnsOf(schema: Schema, component: Component): Column[] {
  const isotope = isIsotope(component);
  const whole = (row: Row) => member(row.values, component.name);
  const keyed = (row: Row) => (whole(row) ?? []) as Keyed;
  const column = (field: string, shape: Shape, sortable: boolean, read: Column["read"]) => {
    const type = typeOf(schema, shape);
    const numeric = sortable && isNumeric(type);
    const short = !type || type.kind === "bool" || (numeric && type.size < 4);
    const long = type?.size === 8 && type.kind !== "float" ? 180 : 96;
    const content = !sortable ? 240 : short ? 56 : numeric ? long : type.enumerators ? 104 : 168;
    const width = Math.max(content, Math.min(240, 34 + 7 * field.length));
    return { field, shape, numeric, sortable, width, read };
  };

  const spread = componentFields(component).flatMap((field, i) => {
    const key = component.keys?.[i]?.key;
    const read = isotope ? (row: Row) => keyed(row).find((item) => item.key === key)?.value : whole;
    return leaves(schema, field, component).map((leaf) =>
      column(leaf.field, leaf.shape, true, (row) =>
        descend(schema, component, read(row), leaf.field.slice(field.length)),
      ),
    );
  });
  if (spread.length > 0 && spread.length <= MOST_SPREAD) return spread;
  if (!isotope) return [column(component.name, component, false, whole)];
  const keys = (row: Row) => keyed(row).map(({ key, name }) => name ?? key);
  return [column(`${component.name} (keys)`, {}, false, keys)];
}

/** Up, then down, then not at all. */
function nextSort({ sort, descending }: Route, field: string): Route {
  if (sort !== field) return { sort: field, descending: undefined };
  return descending ? { sort: undefined, descending: undefined } : { descending: "1" };
}

function Table({ query }: { query: string }) {
  const { schema, route, tick, stamp } = useSession();
  const { sort } = route;
  const descending = route.descending !== undefined;
  const scroller = useRef<HTMLDivElement>(null);
  const [total, setTotal] = useState(0);
  const [cursor, setCursor] = useState(0);
  const virtual = useVirtual(scroller, total, ROW_HEIGHT);

  const offset = Math.max(0, Math.floor(virtual.first / BLOCK) - 1) * BLOCK;
  const limit = Math.min(MOST_ROWS, virtual.visible + 3 * BLOCK);
  const { data, error } = useLoad(
    () => ask("rows", { query, sort, descending, offset, limit, tick }),
    {
      subject: [query, sort, descending],
      detail: [offset, limit, tick],
      stamp,
      every: 150,
      unfinished: (reply) => reply.stale,
    },
  );
  useLayoutEffect(() => {
    if (data ?? error) setTotal(data?.total ?? 0);
  }, [data, error]);

  const move = (to: number) => () => {
    const row = clamp(to, 0, Math.max(0, total - 1));
    setCursor(row);
    virtual.reveal(row);
  };
  useLayoutEffect(move(0), [query, sort, descending]);

  const archetype = queried(schema, query);
  const columns = useMemo(
    () =>
      (archetype?.components ?? [])
        .filter(({ name }) => name !== "deleting")
        .flatMap((component) => columnsOf(schema, component)),
    [schema, archetype],
  );
  const widths = [150, ...columns.map(({ width }) => width)];
  const layout = {
    "--columns": `${widths.map((width) => `${width}px`).join(" ")} 1fr`,
    "--row": `${ROW_HEIGHT}px`,
    minWidth: `${widths.reduce((sum, width) => sum + width)}px`,
  };

  const rowAt = (index: number) => data?.rows[index - data.offset];
  const select = (row: Row | undefined) => {
    // The open history follows to the same field of the next entity.
    const follows =
      route.global === undefined && route.entity?.startsWith(`${archetype?.name ?? ""}:`);
    if (row) go(follows ? { entity: row.entity } : entityRoute(row.entity));
  };
  const start = Math.max(0, virtual.first - OVERSCAN);
  const end = Math.min(total, virtual.first + virtual.visible + OVERSCAN);
  const page = virtual.visible - 2;

  const renderRow = (index: number) => {
    const row = rowAt(index);
    return (
      <div
        key={index}
        id={`row-${index}`}
        role="row"
        aria-rowindex={index + 2}
        aria-selected={row !== undefined && row.entity === route.entity}
        class={[index === cursor && "cursor", row?.deleting && "deleting", !row && "skeleton"]
          .filter(Boolean)
          .join(" ")}
        style={{ top: `${virtual.top(index)}px` }}
        onClick={() => {
          setCursor(index);
          select(row);
        }}
      >
        <div role="rowheader">{row && <EntityName link={{ ...row, label: undefined }} />}</div>
        {columns.map(({ field, shape, numeric, read }) => {
          const value = row && read(row);
          return (
            <div key={field} role="gridcell" class={numeric ? "right" : ""}>
              {value !== undefined && <Inline shape={shape} value={value} tabIndex={-1} />}
            </div>
          );
        })}
      </div>
    );
  };

  return (
    <>
      <div class="bar">
        <QueryBox query={query} invalid={error !== undefined} />
        <span class="faint" data-testid="total">
          {data && counted(data.total, "entity", "entities")}
        </span>
      </div>
      <div
        class="grid scroll"
        ref={scroller}
        role="grid"
        tabIndex={0}
        aria-label="Entities"
        aria-rowcount={total + 1}
        aria-activedescendant={cursor >= start && cursor < end ? `row-${cursor}` : undefined}
        onScroll={virtual.onScroll}
        onWheel={virtual.onWheel}
        onKeyDown={(event) => {
          if (event.target !== event.currentTarget) return;
          const from = clamp(cursor, virtual.first, virtual.first + virtual.visible);
          handleKey(event, {
            ArrowDown: move(from + 1),
            ArrowUp: move(from - 1),
            PageDown: move(from + page),
            PageUp: move(from - page),
            Home: move(0),
            End: move(total),
            Enter: () => select(rowAt(cursor)),
          });
        }}
      >
        <div role="row" class="head" aria-rowindex={1} style={layout}>
          <div role="columnheader">Entity</div>
          {columns.map(({ field, numeric, sortable }) => (
            <div
              key={field}
              role="columnheader"
              class={numeric ? "right" : ""}
              title={field}
              aria-sort={field !== sort ? undefined : descending ? "descending" : "ascending"}
            >
              {sortable ? (
                <button onClick={() => go(nextSort(route, field))}>{field}</button>
              ) : (
                field
              )}
            </div>
          ))}
        </div>
        {!data && <Pending error={error} />}
        {data?.total === 0 && <Empty title="No entity matches" />}
        <div role="rowgroup" style={{ ...layout, height: `${virtual.height}px` }}>
          {data && Array.from({ length: Math.max(0, end - start) }, (_, i) => renderRow(start + i))}
        </div>
      </div>
    </>
  );
}

export const EntitiesView = () => <WithQuery>{(query) => <Table query={query} />}</WithQuery>;
