// Archetypes with their counts and memory.
import { bytes, count, percent } from "../format";
import type { Usage } from "../protocol";
import { go, newQuery } from "../route";
import { findArchetype, mayBeAbsent } from "../schema";
import { useSession, useShown } from "../session";
import { Empty, Pending, RouteLink, Swatch } from "../widgets";

const uses = [
  ["Values", "value_bytes"],
  ["Bookkeeping", "bookkeeping_bytes"],
  ["Queries", "query_bytes"],
  ["Indexes", "index_bytes"],
] as const;

export const memoryOf = (usage: Usage): number =>
  uses.reduce((sum, [, use]) => sum + usage[use], 0);

export function ArchetypesView() {
  const { schema, status } = useSession();
  const { data, error } = useShown("archetypes", {}, { every: 250 });
  if (!data) return <Pending error={error} />;
  const { archetypes } = data;
  if (archetypes.length === 0) return <Empty title="This world has no archetypes" />;
  const sum = (of: (usage: Usage) => number) => archetypes.reduce((all, a) => all + of(a), 0);
  const largest = Math.max(...archetypes.map(memoryOf));
  const open = (name: string) => ({ view: "entities", ...newQuery(name) });
  const figures = [
    ["Entities", count(sum((usage) => usage.count))],
    ["Archetypes", count(archetypes.length)],
    ["Memory", bytes(sum(memoryOf))],
    ...(status.history
      ? [
          ["Recorded ticks", count(status.history.last - status.history.first)],
          ["History", bytes(status.history.bytes)],
        ]
      : []),
  ];

  return (
    <div class="sheet scroll">
      <dl class="figures">
        {figures.map(([name, figure]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <div class="card">
        <table class="archetypes">
          <thead>
            <tr>
              <th>Archetype</th>
              <th class="right">Entities</th>
              <th class="right">Capacity</th>
              <th class="right">Memory</th>
              <th class="wide">
                {uses.map(([name], i) => (
                  <span class="author" key={name}>
                    <Swatch color={`series-${i}`} />
                    {name}
                  </span>
                ))}
              </th>
            </tr>
          </thead>
          <tbody>
            {archetypes.map((usage) => (
              <tr key={usage.name} class="pick" onClick={() => go(open(usage.name))}>
                <td>
                  <RouteLink to={open(usage.name)}>{usage.name}</RouteLink>
                  <div class="chips">
                    {findArchetype(schema, usage.name)
                      ?.components.filter(({ name }) => name !== "deleting")
                      .map((component) => (
                        <code
                          key={component.name}
                          class={mayBeAbsent(component) ? "optional" : ""}
                          title={`${component.kind} ${component.type ?? ""}`}
                        >
                          {component.name}
                        </code>
                      ))}
                  </div>
                </td>
                <td class="right">
                  {count(usage.count)}
                  {usage.deleting > 0 && <div class="type">{count(usage.deleting)} deleting</div>}
                </td>
                <td class="right faint">{count(usage.capacity)}</td>
                <td class="right">{bytes(memoryOf(usage))}</td>
                <td class="wide">
                  <div class="meter thick">
                    {uses.map(([name, use], i) => (
                      <span
                        key={name}
                        title={`${name}: ${bytes(usage[use])}`}
                        style={{
                          width: percent(usage[use], largest),
                          background: `var(--series-${i})`,
                        }}
                      />
                    ))}
                  </div>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
