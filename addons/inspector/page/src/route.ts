// What the page shows, kept in the URL's fragment.
import { useEffect, useState } from "preact/hooks";

const members = [
  "view",
  "query",
  "sort",
  "descending",
  "x",
  "y",
  "color",
  "hide",
  "camera",
  "flip",
  "tree",
  "system",
  "entity",
  "global",
  "field",
  "span",
  "tick",
] as const;

export type Route = Partial<Record<(typeof members)[number], string>>;

/** A change of archetype drops all that names its fields. */
export const newQuery = (query: string): Route => ({
  query,
  sort: undefined,
  descending: undefined,
  x: undefined,
  y: undefined,
  color: undefined,
  camera: undefined,
});

function parse(): Route {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(members.map((member) => [member, given.get(member) ?? undefined]));
}

let current = parse();
let notify: (route: Route) => void = () => undefined;
let pendingWrite: number | undefined;

/** The address of the present route with these changes. */
export function href(changes: Route): string {
  const next = { ...current, ...changes };
  const pairs = members.flatMap((member) => {
    const value = next[member];
    return value === undefined ? [] : [[member, value]];
  });
  return `#${new URLSearchParams(pairs).toString().replaceAll("%3A", ":")}`;
}

function write(): void {
  clearTimeout(pendingWrite);
  pendingWrite = undefined;
  history.replaceState(null, "", href({}));
}

/** Goes somewhere from which Back returns. */
export function go(changes: Route): void {
  if (pendingWrite !== undefined) write();
  if (href(changes) !== href({})) history.pushState(null, "", href(changes));
  notify((current = { ...current, ...changes }));
}

/** Moves without a step for Back, as in a drag. Browsers limit how often the URL may be written. */
export function slide(changes: Route): void {
  notify((current = { ...current, ...changes }));
  pendingWrite ??= window.setTimeout(write, 200);
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const follow = () => {
      clearTimeout(pendingWrite);
      pendingWrite = undefined;
      setRoute((current = parse()));
    };
    notify = setRoute;
    follow();
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  return route;
}
