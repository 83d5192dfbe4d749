// The frame around the views.
import type { FunctionComponent } from "preact";
import { useEffect, useState } from "preact/hooks";
import { CreateDialog } from "./create";
import { EntityPanel } from "./entity";
import { clamp, count } from "./format";
import { closeHistory, HistoryPanel, shapeOfPlace, toggleWatch } from "./history";
import { go } from "./route";
import { entityRoute, isRecorded, tracedPlace, traceRoute, useSession } from "./session";
import { Help, useShortcuts } from "./shortcuts";
import { Timeline } from "./timeline";
import { Inline } from "./values";
import { ArchetypesView } from "./views/archetypes";
import { EntitiesView } from "./views/entities";
import { EventsView } from "./views/events";
import { GlobalsView } from "./views/globals";
import { HierarchyView } from "./views/hierarchy";
import { MapView } from "./views/map";
import { focusQuery } from "./views/query";
import { ScheduleView } from "./views/schedule";
import { AuthorName, Icon, IconButton, PlaceName, RouteLink, TickLink } from "./widgets";

const views: [title: string, view: FunctionComponent][] = [
  ["Archetypes", ArchetypesView],
  ["Entities", EntitiesView],
  ["Map", MapView],
  ["Hierarchy", HierarchyView],
  ["Schedule", ScheduleView],
  ["Globals", GlobalsView],
  ["Events", EventsView],
];

const focus = (selector: string) => document.querySelector<HTMLElement>(selector)?.focus();

interface Props {
  busy: boolean;
  onRetry: () => void;
}

function Banners({ busy, onRetry }: Props) {
  const { status, schema, gone, tick } = useSession();
  const { hit, history } = status;
  const deleted = hit?.entity !== undefined && !hit.field;
  return (
    <div class="banners">
      {gone && (
        <p class="banner bad" role="alert">
          <strong>The program has gone.</strong> This is what it last showed.
          <button onClick={onRetry}>Try again</button>
        </p>
      )}
      {busy && (
        <p class="banner" role="alert">
          <strong>The program is not answering.</strong> It may be in a long tick or a debugger.
        </p>
      )}
      {history && tick !== undefined && !isRecorded(status, tick) && !gone && (
        <p class="banner" role="alert">
          <strong>Tick {count(tick)} is not in the history.</strong> The nearest is{" "}
          <TickLink tick={clamp(tick, history.first, history.last)} />.
        </p>
      )}
      {history?.error && (
        <p class="banner bad" role="alert">
          <strong>The history ends at tick {count(history.last)}:</strong> {history.error}.
        </p>
      )}
      {hit && status.paused && !gone && (
        <p class="banner" role="alert">
          <strong>Paused by a watch.</strong> In tick {count(hit.change.tick)},{" "}
          <AuthorName by={hit.change.by} /> {deleted ? "deleted" : "changed"}{" "}
          <RouteLink to={traceRoute(hit)}>
            <PlaceName place={hit} />
          </RouteLink>
          {!deleted && (
            <>
              {" "}
              from <Inline shape={shapeOfPlace(schema, hit)} value={hit.change.old} exact /> to{" "}
              <Inline shape={shapeOfPlace(schema, hit)} value={hit.change.new} exact />
            </>
          )}
          .
        </p>
      )}
    </div>
  );
}

export function Shell(props: Props) {
  const session = useSession();
  const { status, schema, route, theme, gone, live } = session;
  const canCreate = session.editable && schema.archetypes.length > 0;
  const [dialog, setDialog] = useState<"help" | "create">();
  const closeDialog = () => setDialog(undefined);
  const [title, View] = views.find(([name]) => name.toLowerCase() === route.view) ?? [
    "Archetypes",
    ArchetypesView,
  ];
  const traced = tracedPlace(route);
  const running = status.paused ? "paused" : "running";
  const state = gone ? "gone" : status.source === "program" ? running : status.source;

  useEffect(() => {
    document.title = [title, status.title, "cadre"].filter(Boolean).join(" · ");
  }, [title, status.title]);
  useShortcuts({
    ...Object.fromEntries(
      views.map(([name], i) => [String(i + 1), () => go({ view: name.toLowerCase() })]),
    ),
    "/": () => {
      if (route.view !== "map") go({ view: "entities" });
      focusQuery();
    },
    "?": () => setDialog("help"),
    e: () => focus(".detail .field a"),
    h: () => focus(".changes"),
    n: () => setDialog(canCreate ? "create" : undefined),
    t: theme.toggle,
    w: () => {
      if (traced && live) toggleWatch(session, traced);
    },
    Escape: () => (traced ? closeHistory() : go(entityRoute(undefined))),
  });

  return (
    <div class="shell">
      <header class="top">
        <h1>
          <span class="logo" />
          cadre
        </h1>
        <nav aria-label="Views">
          {views.map(([name]) => (
            <RouteLink key={name} to={{ view: name.toLowerCase() }} current={name === title}>
              {name}
            </RouteLink>
          ))}
        </nav>
        {status.title && <span class="title">{status.title}</span>}
        <span class={`state ${state}`} role="status">
          {state}
          {live && !status.allow_changes && ", read-only"}
        </span>
        {live && status.allow_changes && (
          <button aria-label="New entity" disabled={!canCreate} onClick={() => setDialog("create")}>
            <Icon name="plus" /> New
          </button>
        )}
        <IconButton icon="theme" label="Dark theme" pressed={theme.dark} onClick={theme.toggle} />
        <IconButton icon="help" label="Keyboard shortcuts" onClick={() => setDialog("help")} />
      </header>
      <Banners {...props} />
      <div class="workspace">
        <main aria-label={title}>
          <View />
        </main>
        {route.entity && <EntityPanel key={route.entity} entity={route.entity} />}
        {traced && <HistoryPanel key={JSON.stringify(traced)} place={traced} />}
      </div>
      <Timeline />
      {dialog === "help" && <Help version={status.version} onClose={closeDialog} />}
      {dialog === "create" && <CreateDialog query={route.query ?? ""} onClose={closeDialog} />}
    </div>
  );
}
