// What happened in the shown tick: its steps and events. Also the events that wait in queues.
import type { ComponentChildren } from "preact";
import { ask } from "../client";
import { count, duration, percent } from "../format";
import { useLoad } from "../load";
import type { Steps, Value } from "../protocol";
import { useSession, useShown } from "../session";
import { Inline } from "../values";
import { AuthorName, Pending } from "../widgets";

function Events(props: {
  name: string;
  type: string;
  total: number;
  values: Value[];
  children?: ComponentChildren;
}) {
  const { name, type, total, values } = props;
  return (
    <details class="events" open={total > 0}>
      <summary>
        <strong>{name}</strong> <span class="badge">{count(total)}</span> {props.children}
      </summary>
      <ol class="mono scroll">
        {values.map((value, i) => (
          <li key={i}>
            <Inline shape={{ type }} value={value} />
          </li>
        ))}
        {total > values.length && <li class="faint">and {count(total - values.length)} more</li>}
      </ol>
    </details>
  );
}

function StepTable({ steps }: Pick<Steps, "steps">) {
  const slowest = Math.max(0, ...steps.map((step) => step.nanoseconds ?? 0));
  return (
    <table>
      <thead>
        <tr>
          <th>Step</th>
          {["Changed", "Created", "Deleted", "Time"].map((title) => (
            <th key={title} class="right">
              {title}
            </th>
          ))}
          <th class="wide" aria-label="Share of the time" />
        </tr>
      </thead>
      <tbody>
        {steps.map(({ by, changed, created, deleted, nanoseconds }, i) => (
          <tr key={i}>
            <td>
              <AuthorName by={by} />
            </td>
            {[changed, created, deleted].map((amount, column) => (
              <td key={column} class={amount ? "right" : "right faint"}>
                {amount ? count(amount) : "·"}
              </td>
            ))}
            <td class="right">{nanoseconds ? duration(nanoseconds) : ""}</td>
            <td class="wide">
              <span class="meter">
                <span style={{ width: percent(nanoseconds ?? 0, slowest) }} />
              </span>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function EventsView() {
  const { status, tick, stamp } = useSession();
  const { history } = status;
  const shown = tick ?? history?.last ?? 0;
  const recorded = history !== null && shown > history.first;
  const { data, error } = useLoad(recorded ? () => ask("steps", { tick: shown }) : null, {
    subject: null,
    detail: tick,
    stamp,
    every: 500,
  });
  const cells = useShown("cells", {}, { every: 500 });
  const queues = cells.data?.cells.filter(({ kind }) => kind === "events");
  const typeOf = (name: string) => queues?.find((queue) => queue.name === name)?.type ?? name;

  return (
    <div class="sheet scroll">
      <div class="halves">
        <section class="card" aria-label="Steps">
          <h3>Steps{data && ` of tick ${count(data.tick)}`}</h3>
          {!recorded && <p class="hint">No tick is recorded here.</p>}
          {recorded && (data ? <StepTable steps={data.steps} /> : <Pending error={error} />)}
        </section>
        <div>
          {data && (
            <section class="card" aria-label="Emitted">
              <h3>Emitted in tick {count(data.tick)}</h3>
              {data.events.length === 0 && <p class="hint">No events.</p>}
              {data.events.map(({ name, by, count: total, values }, i) => (
                <Events key={i} name={name} type={typeOf(name)} total={total} values={values}>
                  <AuthorName by={by} />
                </Events>
              ))}
            </section>
          )}
          <section class="card" aria-label="Queues">
            <h3>Waiting in queues</h3>
            {!queues && <Pending error={cells.error} />}
            {queues?.length === 0 && <p class="hint">This world has no events.</p>}
            {queues?.map(({ name, type, count: total, values }) => (
              <Events key={name} name={name} type={type} total={total} values={values} />
            ))}
          </section>
        </div>
      </div>
    </div>
  );
}
