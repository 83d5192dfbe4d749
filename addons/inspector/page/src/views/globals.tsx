// Globals, and the rest of what lies outside entities.
import { useShown } from "../session";
import { ValueTree } from "../values";
import { Empty, Pending } from "../widgets";

const others = { local: "Local state", params: "Parameters", simulation: "Simulation" };

export function GlobalsView() {
  const { data, error } = useShown("cells", {}, { every: 250 });
  if (!data) return <Pending error={error} />;
  const ofKind = (kind: string) =>
    data.cells.flatMap(({ values: [value], ...cell }) =>
      cell.kind === kind && value !== undefined ? [{ ...cell, value }] : [],
    );
  const globals = ofKind("global");
  return (
    <div class="sheet scroll">
      {globals.length === 0 && <Empty title="This world has no globals" />}
      <div class="cards">
        {globals.map(({ name, type, value, transient }) => (
          <section class="card" key={name} aria-label={name}>
            <ValueTree name={name} shape={{ type }} value={value} place={{ global: name }} />
            {transient && <p class="hint">Transient, so neither saved nor recorded.</p>}
          </section>
        ))}
        {Object.entries(others).map(
          ([kind, title]) =>
            ofKind(kind).length > 0 && (
              <section class="card" key={kind} aria-label={title}>
                <h3>{title}</h3>
                {ofKind(kind).map(({ name, type, value }, i) => (
                  <ValueTree key={i} name={name} shape={{ type }} value={value} />
                ))}
              </section>
            ),
        )}
      </div>
    </div>
  );
}
