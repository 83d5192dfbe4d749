// Small parts that several views use.
import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Failure } from "./client";
import { count, entityName, placeName } from "./format";
import type { Author, Link, Place } from "./protocol";
import { go, href, type Route } from "./route";
import { entityRoute, useSession, useShown } from "./session";
import { SERIES } from "./theme";

const icons = {
  pause: "M5.5 3.5v9M10.5 3.5v9",
  play: "M5 3.2v9.6L12.6 8z",
  back: "M4 3.5v9M12 3.8v8.4L6.5 8z",
  forward: "M12 3.5v9M4 3.8v8.4L9.5 8z",
  resume: "M3 3v3.5h3.5M3.3 6.3A5 5 0 1 1 3.4 10",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  flip: "M5.5 13V3M3 5.5L5.5 3 8 5.5M10.5 3v10M8 10.5l2.5 2.5 2.5-2.5",
  edit: "M3 13l.6-3 7-7L13 5.4l-7 7z",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  trash: "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9",
  eye: "M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8zM8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3",
  chevron: "M6 4l4 4-4 4",
  left: "M10 4L6 8l4 4",
  theme: "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z",
  help: "M5.8 6a2.2 2.2 0 1 1 3.3 1.9C8.4 8.3 8 8.7 8 9.6M8 12.3v.2",
};

export const Icon = ({ name }: { name: keyof typeof icons }) => (
  <svg class={`icon ${name}`} viewBox="0 0 16 16" aria-hidden="true">
    <path d={icons[name]} />
  </svg>
);

export function IconButton(props: {
  icon: keyof typeof icons;
  label: string;
  onClick: () => void;
  disabled?: boolean;
  pressed?: boolean;
}) {
  return (
    <button
      type="button"
      class="quiet square"
      title={props.label}
      aria-label={props.label}
      aria-pressed={props.pressed}
      disabled={props.disabled}
      onClick={props.onClick}
    >
      <Icon name={props.icon} />
    </button>
  );
}

/** A real link, so that it can be opened in another tab. */
export function RouteLink(props: {
  to: Route;
  class?: string;
  title?: string;
  current?: boolean;
  tabIndex?: number;
  children: ComponentChildren;
}) {
  return (
    <a
      href={href(props.to)}
      class={props.class}
      title={props.title}
      tabIndex={props.tabIndex}
      aria-current={props.current ? "true" : undefined}
      onClick={(event) => {
        event.stopPropagation();
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        go(props.to);
      }}
    >
      {props.children}
    </a>
  );
}

export const EntityName = ({ link }: { link: Link }) => (
  <>
    {entityName(link)}
    {link.label && <span class="label"> {link.label}</span>}
  </>
);

export const EntityLink = ({ link, tabIndex }: { link: Link; tabIndex?: number }) => (
  <RouteLink to={entityRoute(link.entity)} class={link.slot ? "" : "dead"} tabIndex={tabIndex}>
    <EntityName link={link} />
  </RouteLink>
);

/** Names the entity by its slot, as everywhere else, which takes a request. */
export function PlaceName({ place: { entity, global, field } }: { place: Place }) {
  const { data } = useShown("entity", entity ? { entity } : null, { every: 2000 });
  if (!entity) return <code>{placeName({ global, field })}</code>;
  if (!field) return <>{entityName(data ?? { entity })}</>;
  return (
    <>
      <code>{field}</code> <span class="label">of {entityName(data ?? { entity })}</span>
    </>
  );
}

export const TickLink = ({ tick }: { tick: number }) => (
  <RouteLink to={{ tick: String(tick) }}>tick {count(tick)}</RouteLink>
);

const systemsSeen = new Map<string, number>();

/** The name of an author's colour. Systems take theirs as they appear, so that neighbours differ. */
export function authorColor({ kind, name = "" }: Author): string {
  if (kind !== "system") return kind === "host" ? "ink" : "faint";
  if (!systemsSeen.has(name)) systemsSeen.set(name, systemsSeen.size % SERIES);
  return `series-${systemsSeen.get(name) ?? 0}`;
}

export const authorName = ({ kind, name = "" }: Author): string =>
  kind === "system" ? name : kind === "host" ? "the host" : "deletion rules";

export const Swatch = ({ color }: { color: string }) => (
  <span class="swatch" style={{ background: `var(--${color})` }} />
);

export function AuthorName({ by, tabIndex }: { by: Author; tabIndex?: number }) {
  return (
    <span class="author">
      <Swatch color={authorColor(by)} />
      {by.kind === "system" ? (
        <RouteLink to={{ view: "schedule", system: by.name }} tabIndex={tabIndex}>
          {by.name}
        </RouteLink>
      ) : (
        authorName(by)
      )}
    </span>
  );
}

export const Empty = ({ title, children }: { title: string; children?: ComponentChildren }) => (
  <div class="empty">
    <strong>{title}</strong>
    {children && <p>{children}</p>}
  </div>
);

export const Refusal = ({ error }: { error: Failure | undefined }) =>
  error ? (
    <p class="refusal" role="alert">
      {error.message}
    </p>
  ) : null;

/** Stands for data that has not come. */
export function Pending({ error }: { error?: Failure }) {
  const { gone } = useSession();
  if (error) return <Refusal error={error} />;
  if (gone) return <Empty title="Not loaded before the program went" />;
  return (
    <div class="empty loading" aria-busy="true">
      Loading…
    </div>
  );
}

export function Pager(props: {
  offset: number;
  size: number;
  total: number;
  onMove: (offset: number) => void;
}) {
  const { offset, size, total, onMove } = props;
  if (offset === 0 && total <= size) return null;
  return (
    <div class="pager">
      <IconButton
        icon="left"
        label="Previous page"
        disabled={offset === 0}
        onClick={() => onMove(Math.max(0, offset - size))}
      />
      {count(Math.min(total, offset + 1))}–{count(Math.min(total, offset + size))} of {count(total)}
      <IconButton
        icon="chevron"
        label="Next page"
        disabled={offset + size >= total}
        onClick={() => onMove(offset + size)}
      />
    </div>
  );
}

export function Choice(props: {
  label: string;
  value: string;
  options: string[];
  none?: string;
  onChange: (value: string) => void;
}) {
  return (
    <label class="choice">
      <span>{props.label}</span>
      <select
        aria-label={props.label}
        value={props.value}
        onChange={(event) => props.onChange(event.currentTarget.value)}
      >
        {props.none && <option value="">{props.none}</option>}
        {props.options.map((option) => (
          <option key={option} value={option}>
            {option}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing gives the focus back.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-label={props.title} onClose={props.onClose}>
      <h2>{props.title}</h2>
      {props.children}
      <IconButton icon="close" label="Close" onClick={props.onClose} />
    </dialog>
  );
}

export interface Size {
  width: number;
  height: number;
}

/** The room inside an element, which must be there from the first render on. */
export function useSize(ref: RefObject<HTMLElement>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return undefined;
    const observer = new ResizeObserver(() =>
      setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [ref]);
  return size;
}

/** Handles the keys of a table, and keeps them from the browser and from the page's shortcuts. */
export function handleKey(event: KeyboardEvent, actions: Record<string, () => void>): void {
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  actions[event.key]?.();
}
