// The panel of the selected entity.
import { useState } from "preact/hooks";
import { ask } from "./client";
import { count, entityName } from "./format";
import { useLoad } from "./load";
import type { Component, Entity, History } from "./protocol";
import { go } from "./route";
import { exampleOf, findArchetype, isIsotope, mayBeAbsent } from "./schema";
import { entityRoute, traceRoute, useSession, useShown } from "./session";
import { Editor, ValueTree } from "./values";
import {
  AuthorName,
  Empty,
  EntityLink,
  EntityName,
  IconButton,
  Pager,
  Pending,
  RouteLink,
  TickLink,
} from "./widgets";

const HOLDERS = 20;

/** A component that the entity lacks, or an isotope's further keys. */
function Absent({ entity, component }: { entity: string; component: Component }) {
  const { schema, editable, command, act } = useSession();
  const [adding, setAdding] = useState(false);
  const { name } = component;
  const isotope = isIsotope(component);
  if (isotope && !editable) return null;
  const add = () =>
    component.type === undefined ? act("add", { entity, field: name }) : setAdding(true);
  const submit = (text: string) => {
    if (!isotope) return command("set", { entity, field: name, text });
    const [, key = text, value] = /^\s*("(?:\\.|[^"\\])*"|[^=]*?)\s*=(.*)$/s.exec(text) ?? [];
    const field = `${name}[${key}]`;
    return value === undefined
      ? command("add", { entity, field })
      : command("set", { entity, field, text: value });
  };
  return (
    <>
      <div class="field absent" data-field={name}>
        <span class="name">
          <span class="twist" />
          {isotope ? (
            `${name}[…]`
          ) : (
            <RouteLink to={traceRoute({ entity, field: name })} title={`History of ${name}`}>
              {name}
            </RouteLink>
          )}
        </span>
        <span class="value faint">{isotope ? "" : "absent"}</span>
        <span class="tools">
          {editable && <IconButton icon="plus" label={`Add ${name}`} onClick={add} />}
        </span>
      </div>
      {adding && editable && (
        <Editor
          label={`New value of ${name}`}
          text=""
          placeholder={(isotope ? "key = " : "") + exampleOf(schema, component)}
          submit={submit}
          onDone={() => setAdding(false)}
        />
      )}
    </>
  );
}

function Components({ data }: { data: Entity }) {
  const { schema, status, route, act } = useSession();
  const { entity } = data;
  return (
    <section aria-label="Components">
      {findArchetype(schema, data.archetype)?.components.flatMap((component) => {
        const present = data.components.filter(({ name }) => name === component.name);
        const rows = present.map(({ field, key_name: key, value }) => (
          <ValueTree
            key={field}
            name={key === undefined ? field : `${component.name}[${key}]`}
            shape={component}
            value={value}
            place={{ entity, field }}
            onRemove={mayBeAbsent(component) ? () => act("remove", { entity, field }) : undefined}
          />
        ));
        if ((present.length === 0 || isIsotope(component)) && component.name !== "deleting")
          rows.push(<Absent key={`+${component.name}`} entity={entity} component={component} />);
        return rows;
      })}
      {status.history && route.field === undefined && (
        <p class="hint">Choose a field's name to see who changed it.</p>
      )}
    </section>
  );
}

function Holders({ entity }: { entity: string }) {
  const [offset, setOffset] = useState(0);
  const { data, error } = useShown(
    "holders",
    { entity, offset, limit: HOLDERS },
    { subject: entity, every: 1000 },
  );
  return (
    <section aria-label="Holders">
      <h3>Held by {data && <span class="badge">{count(data.total)}</span>}</h3>
      {!data && <Pending error={error} />}
      {data?.total === 0 && <p class="hint">Nothing refers to it.</p>}
      <ul class="pairs">
        {data?.holders.map((holder, i) => (
          <li key={i}>
            <span>
              {holder.link ? (
                <EntityLink link={holder.link} />
              ) : holder.kind === "global" ? (
                <RouteLink to={{ view: "globals" }}>{holder.name}</RouteLink>
              ) : (
                `${holder.kind} ${holder.name}`
              )}{" "}
              <code class="faint">{holder.field}</code>
            </span>
            <span class="type">{holder.owns ? "owns" : holder.rule}</span>
          </li>
        ))}
      </ul>
      {data && <Pager offset={offset} size={HOLDERS} total={data.total} onMove={setOffset} />}
    </section>
  );
}

/** Who created and who deleted an entity. */
export function Life({ history }: { history: History }) {
  const { created, deleted } = history;
  return (
    <ul class="life">
      <li>
        {created ? (
          <>
            Created in <TickLink tick={created.tick} /> by <AuthorName by={created.by} />
          </>
        ) : (
          "Created before the recorded ticks"
        )}
      </li>
      {deleted && (
        <li>
          Deleted in <TickLink tick={deleted.tick} /> by <AuthorName by={deleted.by} />
        </li>
      )}
    </ul>
  );
}

export function EntityPanel({ entity }: { entity: string }) {
  const { status, tick, gone, editable, act } = useSession();
  const { data, error } = useShown("entity", { entity });
  const missing = error?.status === "CADRE_ERROR_REFERENCE";
  // That takes a pass over the history, so it is asked only when the answer may be new.
  const life = useLoad(
    status.history && (data ?? error) ? () => ask("history", { entity, limit: 1 }) : null,
    {
      subject: entity,
      stamp: gone ? null : String([missing, data?.deleting, status.paused && status.revision]),
    },
  );
  const { created, deleted } = life.data ?? {};
  const early = created && tick !== undefined && tick < created.tick;
  const lastSeen = early ? created.tick : deleted && deleted.tick - 1;

  return (
    <aside class="detail" aria-label="Entity">
      <header class="bar">
        <h2 title={entity}>{data ? <EntityName link={data} /> : entityName({ entity })}</h2>
        {data?.deleting && <span class="badge warning">deleting</span>}
        <span class="spring" />
        {editable && data && (
          <>
            <IconButton
              icon="copy"
              label="Clone entity"
              onClick={() => act("clone", { entity }, (copy) => go(entityRoute(copy.entity)))}
            />
            <IconButton
              icon="trash"
              label="Delete entity"
              disabled={data.deleting}
              onClick={() => act("delete", { entity })}
            />
          </>
        )}
        <IconButton icon="close" label="Close entity" onClick={() => go(entityRoute(undefined))} />
      </header>
      <div class="scroll">
        {data && <Components data={data} />}
        {missing && (
          <Empty title={early ? "Not created yet" : "It does not exist at this tick"}>
            {lastSeen !== undefined && (
              <>
                See it in <TickLink tick={lastSeen} />.
              </>
            )}
          </Empty>
        )}
        {!data && !missing && <Pending error={error} />}
        {life.data && (
          <section aria-label="Life">
            <h3>Life</h3>
            <Life history={life.data} />
          </section>
        )}
        {data && <Holders entity={entity} />}
      </div>
    </aside>
  );
}
