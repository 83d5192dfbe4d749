// The dialog that creates an entity or spawns a prefab.
import { useState } from "preact/hooks";
import { asFailure, type Failure } from "./client";
import type { Link } from "./protocol";
import { go } from "./route";
import { exampleOf, isIsotope, mayBeAbsent, queried } from "./schema";
import { entityRoute, useSession } from "./session";
import { Choice, Dialog, Refusal } from "./widgets";

export function CreateDialog({ query, onClose }: { query: string; onClose: () => void }) {
  const { schema, command } = useSession();
  const shown = queried(schema, query);
  const [archetype, setArchetype] = useState(
    shown?.members?.[0] ?? shown?.name ?? schema.archetypes[0]?.name ?? "",
  );
  const [error, setError] = useState<Failure>();
  const components = schema.archetypes
    .find(({ name }) => name === archetype)
    ?.components.filter(
      (component) =>
        !isIsotope(component) &&
        !["computed", "id"].includes(component.kind) &&
        component.name !== "deleting",
    );
  const finish = (made: Promise<Link>) =>
    void made.then(
      ({ entity }) => {
        onClose();
        go(entityRoute(entity));
      },
      (thrown: unknown) => setError(asFailure(thrown)),
    );

  return (
    <Dialog title="New entity" onClose={onClose}>
      <form
        class="create"
        onSubmit={(event) => {
          event.preventDefault();
          const given = [...new FormData(event.currentTarget)].flatMap(([position, text]) => {
            const name = components?.[Number(position)]?.name;
            return name && typeof text === "string" && text.trim() ? [[name, text] as const] : [];
          });
          finish(command("create", { archetype, values: Object.fromEntries(given) }));
        }}
      >
        <Choice
          label="Archetype"
          value={archetype}
          options={schema.archetypes.map(({ name }) => name)}
          onChange={setArchetype}
        />
        {components?.map((component, position) => {
          const form = exampleOf(schema, component);
          // Named by position: a component's own name could hide a member of the form.
          return (
            <label key={archetype + component.name}>
              <code>{component.name}</code>
              {component.type === undefined ? (
                <input type="checkbox" name={String(position)} value="true" />
              ) : (
                <input
                  name={String(position)}
                  placeholder={mayBeAbsent(component) ? `${form} (optional)` : form}
                  spellcheck={false}
                  autocomplete="off"
                />
              )}
            </label>
          );
        })}
        <p class="hint">Values are in the library's text form: 1.5, "Ada", [1, 2], Town 4.</p>
        <Refusal error={error} />
        <div class="buttons">
          {schema.prefabs
            .filter((prefab) => prefab.archetype === archetype)
            .map(({ name }) => (
              <button
                type="button"
                key={name}
                onClick={() => finish(command("spawn", { prefab: name }))}
              >
                Spawn {name}
              </button>
            ))}
          <button class="primary">Create</button>
        </div>
      </form>
    </Dialog>
  );
}
