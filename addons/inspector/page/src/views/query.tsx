// Choosing entities, for the table and the map: the list of archetypes, and a query's text.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { bytes, count, percent } from "../format";
import type { Archetype } from "../protocol";
import { go, newQuery } from "../route";
import { queried } from "../schema";
import { useSession, useShown } from "../session";
import { Empty, handleKey, Pending, RouteLink } from "../widgets";
import { memoryOf } from "./archetypes";

let focusWanted = false;

/** Focuses the query's text, now or as soon as a view has one. */
export function focusQuery(): void {
  const input = document.querySelector<HTMLInputElement>(".query input");
  focusWanted = !input;
  input?.focus();
}

export function QueryBox({ query, invalid }: { query: string; invalid: boolean }) {
  const { schema } = useSession();
  const input = useRef<HTMLInputElement>(null);
  const reset = () => {
    if (input.current) input.current.value = query;
  };
  useLayoutEffect(reset, [query]);
  useLayoutEffect(() => {
    if (focusWanted) focusQuery();
  }, []);
  const archetype = queried(schema, query);
  return (
    <form
      class="query"
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        const text = input.current?.value.trim() || (archetype?.name ?? query);
        go(queried(schema, text) === archetype ? { query: text } : newQuery(text));
      }}
    >
      <input
        ref={input}
        aria-label="Query"
        aria-invalid={invalid}
        title="An archetype, then filters: Unit: health, !stunned, sword | bow"
        placeholder="Unit: health, !stunned, sword | bow"
        spellcheck={false}
        autocomplete="off"
        onKeyDown={(event) =>
          handleKey(event, {
            Escape: () => {
              reset();
              input.current?.blur();
            },
          })
        }
      />
      <kbd>/</kbd>
    </form>
  );
}

/** Without a query in the route, takes the fullest archetype that `suits`. */
export function WithQuery(props: {
  suits?: (archetype: Archetype) => boolean;
  children: (query: string) => ComponentChildren;
}) {
  const { schema, route } = useSession();
  const { data, error } = useShown("archetypes", {}, { every: 500 });
  const usages = data?.archetypes ?? [];
  // Chosen once, so that the view does not jump as the counts change.
  const fallback = useRef<string>();
  fallback.current ??= usages
    .map(({ name, count: entities }) => {
      const archetype = queried(schema, name);
      return { name, entities, suits: Number(archetype && (props.suits?.(archetype) ?? true)) };
    })
    .sort((a, b) => b.suits - a.suits || b.entities - a.entities)[0]?.name;
  const query = route.query ?? fallback.current;
  const chosen = queried(schema, query ?? "")?.name;
  const largest = Math.max(0, ...usages.map(memoryOf));

  return (
    <div class="queried">
      <nav class="side scroll" aria-label="Archetypes">
        {usages.map((usage) => (
          <RouteLink key={usage.name} to={newQuery(usage.name)} current={usage.name === chosen}>
            <span class="name">{usage.name}</span>
            <span class="count">{count(usage.count)}</span>
            <span class="meter">
              <span style={{ width: percent(memoryOf(usage), largest) }} />
            </span>
            <span class="type">{bytes(memoryOf(usage))}</span>
          </RouteLink>
        ))}
        {schema.families.map(({ name }) => (
          <RouteLink key={name} to={newQuery(name)} current={name === chosen}>
            <span class="name">{name}</span>
            <span class="type">family</span>
          </RouteLink>
        ))}
      </nav>
      <div class="column">
        {query !== undefined ? (
          props.children(query)
        ) : data ? (
          <Empty title="This world has no archetypes" />
        ) : (
          <Pending error={error} />
        )}
      </div>
    </div>
  );
}
