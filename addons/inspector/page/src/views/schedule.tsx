// The schedule as a graph, with why each system waits, its time and its switch.
import { useEffect, useMemo, useRef } from "preact/hooks";
import { ask } from "../client";
import { clamp, count, counted, duration, percent } from "../format";
import { useLoad } from "../load";
import type { Edge, Schedule, Status, System } from "../protocol";
import { go } from "../route";
import { useSession } from "../session";
import { Empty, IconButton, Pending, RouteLink, useSize } from "../widgets";
import { layOut, NODE_HEIGHT, NODE_WIDTH } from "./graph";

const timeOf = (system: System) => (system.runs > 0 ? duration(system.mean_ns) : "not timed");

function Switch({ system }: { system: System }) {
  const { status, live, act } = useSession();
  return (
    <button
      class="switch"
      role="switch"
      aria-label={`Enable ${system.name}`}
      aria-checked={system.enabled}
      title={status.allow_changes ? undefined : "The program allows no changes"}
      disabled={!live || !status.allow_changes}
      onClick={() => act("enable", { system: system.name, enabled: !system.enabled })}
    />
  );
}

function Diagram({ schedule, selected }: { schedule: Schedule; selected: number }) {
  const { systems, edges } = schedule;
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  const graph = useMemo(
    () => layOut(systems.length, edges),
    [systems.length, JSON.stringify(edges)],
  );
  const slowest = Math.max(...systems.map((system) => system.mean_ns));
  useEffect(() => {
    frame.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [selected]);

  return (
    <div class="diagram scroll" ref={frame}>
      <div
        style={{
          width: `${graph.width}px`,
          height: `${graph.height}px`,
          zoom: clamp(size.width / graph.width, 0.7, 1),
        }}
      >
        <svg width={graph.width} height={graph.height} aria-hidden>
          <marker id="arrow" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="5" orient="auto">
            <path d="M0 0L6 3 0 6z" />
          </marker>
          {graph.arrows.map(({ from, to, path, label, x, y }) => (
            <g key={`${from} ${to}`} class={from === selected || to === selected ? "lit" : ""}>
              <path d={path} marker-end="url(#arrow)" />
              <text x={x} y={y}>
                {label}
              </text>
            </g>
          ))}
        </svg>
        {systems.map((system, i) => (
          <div
            key={i}
            class={system.enabled ? "system" : "system off"}
            style={{
              left: `${(graph.nodes[i]?.x ?? 0) - NODE_WIDTH / 2}px`,
              top: `${(graph.nodes[i]?.y ?? 0) - NODE_HEIGHT / 2}px`,
              width: `${NODE_WIDTH}px`,
              height: `${NODE_HEIGHT}px`,
            }}
          >
            <RouteLink to={{ system: system.name }} title={system.name} current={i === selected}>
              {system.name}
            </RouteLink>
            <Switch system={system} />
            <span class="meter">
              <span style={{ width: percent(system.mean_ns, slowest) }} />
            </span>
            <span class="type">{timeOf(system)}</span>
          </div>
        ))}
      </div>
    </div>
  );
}

function Reasons(props: {
  title: string;
  schedule: Schedule;
  edges: Edge[];
  other: "from" | "to";
}) {
  const name = (index: number) => props.schedule.systems[index]?.name;
  if (props.edges.length === 0) return null;
  return (
    <section aria-label={props.title}>
      <h3>{props.title}</h3>
      <ul class="reasons">
        {props.edges.map((edge, i) => (
          <li key={i}>
            <RouteLink to={{ system: name(edge[props.other]) }}>
              {name(edge[props.other])}
            </RouteLink>{" "}
            <code>{edge.thing}</code>
            <div class="type">
              {edge.first} in {name(edge.from)}, then {edge.then} in {name(edge.to)}
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Details(props: { schedule: Schedule; system: System; index: number }) {
  const { schedule, system, index } = props;
  const timed = system.runs > 0;
  const facts = Object.entries({
    Visits: system.archetype,
    Partition: system.partition,
    Condition: system.condition,
    Threads: system.pinned ? "the caller's" : system.splits ? "splits" : "one",
    Rows: timed && count(system.rows),
    "Timed runs": count(system.runs),
    Last: timed && duration(system.last_ns),
    Mean: timed && duration(system.mean_ns),
    Longest: timed && duration(system.longest_ns),
  }).filter(([, fact]) => fact);
  const access = Object.entries({ Writes: system.writes, Reads: system.reads });
  const edges = (end: "from" | "to") => schedule.edges.filter((edge) => edge[end] === index);
  return (
    <>
      <header class="bar">
        <h2>{system.name}</h2>
        <span class="spring" />
        <IconButton icon="close" label="Close system" onClick={() => go({ system: undefined })} />
      </header>
      <div class="scroll">
        <section>
          <ul class="pairs">
            {facts.map(([name, fact]) => (
              <li key={name}>
                <span class="faint">{name}</span>
                <span>{fact}</span>
              </li>
            ))}
          </ul>
        </section>
        {access.map(
          ([title, things]) =>
            things.length > 0 && (
              <section key={title}>
                <h3>{title}</h3>
                <div class="chips">
                  {things.map((thing, i) => (
                    <code key={i}>{thing}</code>
                  ))}
                </div>
              </section>
            ),
        )}
        <Reasons title="Waits for" schedule={schedule} edges={edges("to")} other="from" />
        <Reasons title="Holds up" schedule={schedule} edges={edges("from")} other="to" />
      </div>
    </>
  );
}

function Ranking({ schedule: { systems, threads } }: { schedule: Schedule }) {
  const total = systems.reduce((sum, system) => sum + system.mean_ns, 0);
  return (
    <>
      <header class="bar">
        <h2>{counted(systems.length, "system")}</h2>
        <span class="faint">on {counted(threads, "thread")}</span>
      </header>
      <div class="scroll">
        {total === 0 && <p class="hint">Systems are timed once a tick has run.</p>}
        <ul class="pairs ranking">
          {systems.map((system, i) => (
            <li key={i}>
              <RouteLink to={{ system: system.name }}>{system.name}</RouteLink>
              <span class="meter">
                <span style={{ width: percent(system.mean_ns, total) }} />
              </span>
              <span class="faint">{timeOf(system)}</span>
            </li>
          ))}
        </ul>
      </div>
    </>
  );
}

/** A program's schedule is the present one, so that its switches tell the truth. Its times are a
 * recorded tick's when one is shown, and until the systems have been timed. */
async function loadSchedule({ source, history }: Status, tick: number | undefined) {
  if (source !== "program") return ask("schedule", { tick });
  const present = await ask("schedule", {});
  if (!history || (tick === undefined && present.systems.some(({ runs }) => runs > 0)))
    return present;
  if (tick === undefined && history.last === history.first) return present;
  const past = await ask("schedule", { tick: tick ?? history.last }).catch(() => undefined);
  const systems = present.systems.map((system) => {
    const then = past?.systems.find(({ name }) => name === system.name);
    const { rows = 0, runs = 0, last_ns = 0, mean_ns = 0, longest_ns = 0 } = then ?? {};
    return { ...system, rows, runs, last_ns, mean_ns, longest_ns };
  });
  return { ...present, systems };
}

export function ScheduleView() {
  const { status, route, tick, liveStamp } = useSession();
  const { data, error } = useLoad(() => loadSchedule(status, tick), {
    subject: null,
    detail: tick,
    stamp: liveStamp,
    every: 500,
  });
  if (!data) return <Pending error={error} />;
  if (data.systems.length === 0)
    return (
      <Empty title="No systems">
        {status.source === "save" && "A save holds state, and no code."}
      </Empty>
    );
  const index = data.systems.findIndex(({ name }) => name === route.system);
  const system = data.systems[index];
  return (
    <div class="schedule">
      <Diagram schedule={data} selected={index} />
      <aside class="column" aria-label="Systems">
        {system ? (
          <Details schedule={data} system={system} index={index} />
        ) : (
          <Ranking schedule={data} />
        )}
      </aside>
    </div>
  );
}
