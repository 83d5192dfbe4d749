// The tree that a reference makes. Each open node fetches a page of its own children.
import { useEffect, useRef, useState } from "preact/hooks";
import { ask } from "../client";
import { count } from "../format";
import { useLoad } from "../load";
import { go } from "../route";
import { entityRoute, useSession, useShown } from "../session";
import { Choice, Empty, EntityName, handleKey, Icon, Pager, Pending } from "../widgets";

const PAGE = 100;

interface Branch {
  field: string;
  /** From the root down. The last is the parent of these nodes. */
  above: string[];
  /** From the root down to the selected entity. */
  way: string[];
  open: ReadonlySet<string>;
  setOpen: (entity: string, open: boolean) => void;
}

function Nodes(branch: Branch) {
  const { route, tick, gone } = useSession();
  const { field, above, way, open, setOpen } = branch;
  const parent = above.at(-1);
  const [offset, setOffset] = useState(0);
  const { data, error } = useShown(
    "tree",
    { field, parent, offset, limit: PAGE },
    { subject: [field, parent], every: 1000 },
  );

  // Turns to the page that leads to the selected entity.
  const find = way[above.length - 1] === parent ? way[above.length] : undefined;
  const paged = offset > 0 || (data?.total ?? 0) > PAGE;
  const found = useLoad(
    find && paged ? () => ask("tree", { field, parent, find, limit: 1, tick }) : null,
    { subject: way, stamp: gone ? null : "" },
  ).data;
  useEffect(() => {
    if (found?.position !== undefined) setOffset(found.position - (found.position % PAGE));
  }, [found]);

  const selected = useRef<HTMLDivElement>(null);
  const hasSelected = data?.nodes.some(({ entity }) => entity === route.entity);
  useEffect(() => {
    if (hasSelected) selected.current?.scrollIntoView({ block: "nearest" });
  }, [hasSelected, route.entity]);

  if (!data) return <Pending error={error} />;
  if (data.total === 0 && !parent) return <Empty title="No entity is a root" />;

  return (
    <>
      {data.nodes.map((node, i) => {
        const { entity } = node;
        const parental = node.children > 0 && !above.includes(entity);
        const expanded = parental && open.has(entity);
        const select = () => go(entityRoute(entity));
        const focus = (element: Element | null | undefined) => {
          if (element instanceof HTMLElement) element.focus();
        };
        return (
          <div
            key={entity}
            role="treeitem"
            tabIndex={(!parent && i === 0) || entity === route.entity ? 0 : -1}
            aria-labelledby={`node-${encodeURIComponent(entity)}`}
            aria-expanded={parental ? expanded : undefined}
            aria-selected={entity === route.entity}
            aria-setsize={data.total}
            aria-posinset={data.offset + i + 1}
            onKeyDown={(event) => {
              const item = event.currentTarget;
              if (event.target !== item) return;
              handleKey(event, {
                Enter: select,
                ArrowRight: () =>
                  expanded ? focus(item.querySelector("[role=treeitem]")) : setOpen(entity, true),
                ArrowLeft: () =>
                  expanded
                    ? setOpen(entity, false)
                    : focus(item.parentElement?.closest("[role=treeitem]")),
              });
            }}
          >
            <div class="node" ref={entity === route.entity ? selected : undefined} onClick={select}>
              <span
                class="twist"
                onClick={(event) => {
                  event.stopPropagation();
                  setOpen(entity, !expanded);
                }}
              >
                {parental && <Icon name="chevron" />}
              </span>
              <span id={`node-${encodeURIComponent(entity)}`}>
                <EntityName link={node} />
              </span>
              {node.children > 0 && <span class="badge">{count(node.children)}</span>}
            </div>
            {expanded && (
              <div role="group">
                <Nodes {...branch} above={[...above, entity]} />
              </div>
            )}
          </div>
        );
      })}
      <Pager offset={offset} size={PAGE} total={data.total} onMove={setOffset} />
    </>
  );
}

function Tree({ field }: { field: string }) {
  const { route, tick, gone } = useSession();
  const [open, setAllOpen] = useState<ReadonlySet<string>>(new Set());
  const setOpen = (entity: string, wanted: boolean) =>
    setAllOpen((all) => new Set(wanted ? [...all, entity] : [...all].filter((e) => e !== entity)));

  // Unfolds the way to the selected entity.
  const parent = route.entity;
  const { data } = useLoad(parent ? () => ask("tree", { field, parent, limit: 1, tick }) : null, {
    subject: parent,
    stamp: gone ? null : "",
  });
  const way = data?.path.map(({ entity }) => entity) ?? [];
  useEffect(() => {
    for (const entity of way) if (entity !== parent) setOpen(entity, true);
  }, [data]);

  return (
    <div
      class="tree scroll"
      role="tree"
      aria-label={`Hierarchy of ${field}`}
      onKeyDown={(event) => {
        const items = [...event.currentTarget.querySelectorAll<HTMLElement>("[role=treeitem]")];
        const at = items.findIndex((item) => item === event.target);
        const focus = (index: number) => () => {
          items[index]?.focus({ preventScroll: true });
          items[index]?.firstElementChild?.scrollIntoView({ block: "nearest" });
        };
        handleKey(event, {
          ArrowDown: focus(at + 1),
          ArrowUp: focus(at - 1),
          Home: focus(0),
          End: focus(items.length - 1),
        });
      }}
    >
      <Nodes field={field} above={[]} way={way} open={open} setOpen={setOpen} />
    </div>
  );
}

export function HierarchyView() {
  const { schema, route } = useSession();
  const { hierarchies } = schema;
  const chosen = hierarchies.find(({ field }) => field === route.tree) ?? hierarchies[0];
  if (!chosen)
    return <Empty title="No hierarchy">No component of this world holds a reference.</Empty>;
  return (
    <div class="column">
      <div class="bar">
        <Choice
          label="Parent"
          value={chosen.field}
          options={hierarchies.map(({ field }) => field)}
          onChange={(tree) => go({ tree })}
        />
        <span class="faint">in {chosen.archetypes.join(", ")}</span>
      </div>
      <Tree key={chosen.field} field={chosen.field} />
    </div>
  );
}
