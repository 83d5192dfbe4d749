// The requests and replies of docs/inspector-protocol.md, as types.

/** An integer beyond 2^53 - 1 is a string of digits, and is never converted. */
export type Value = null | boolean | number | string | Value[] | { [member: string]: Value };

export interface Link {
  entity: string;
  slot: number;
  label?: string;
}

/** A value's address: a field of an entity or of a global. */
export interface Place {
  entity?: string;
  global?: string;
  field?: string;
}

export interface Author {
  kind: "host" | "system" | "rules";
  name?: string;
}

export interface Moment {
  tick: number;
  by: Author;
}

export interface Change extends Moment {
  old?: Value;
  new?: Value;
}

export interface Watch extends Place {
  watch: number;
}

export interface Status {
  version: string;
  source: "program" | "save" | "recording" | "gone";
  title?: string;
  tick: number;
  revision: number;
  schema: number;
  paused: boolean;
  allow_changes: boolean;
  history: { first: number; last: number; bytes: number; budget: number; error?: string } | null;
  watches: Watch[];
  hit: (Watch & { change: Change }) | null;
}

export interface Type {
  kind: string;
  size: number;
  fields?: { name: string; type: string; count?: number }[];
  enumerators?: { name: string; value: number | string }[];
  element?: string;
  targets?: string[];
}

export interface Component {
  name: string;
  kind: string;
  type?: string;
  keys?: { key: number | string; name?: string }[];
}

export interface Archetype {
  name: string;
  components: Component[];
  /** Of a family. */
  members?: string[];
}

export interface Schema {
  types: Record<string, Type>;
  archetypes: Archetype[];
  families: Archetype[];
  hierarchies: { field: string; archetypes: string[] }[];
  prefabs: { name: string; archetype: string; count: number }[];
}

export interface Usage {
  name: string;
  count: number;
  deleting: number;
  capacity: number;
  value_bytes: number;
  bookkeeping_bytes: number;
  query_bytes: number;
  index_bytes: number;
}

export interface Row extends Link {
  deleting?: boolean;
  values?: Record<string, Value>;
}

export interface Entity extends Link {
  archetype: string;
  deleting: boolean;
  components: { name: string; field: string; key_name?: string; value: Value }[];
}

export interface Holder {
  kind: string;
  name: string;
  field: string;
  rule?: string;
  owns: boolean;
  link?: Link;
}

export interface TreeNode extends Link {
  children: number;
}

export interface Cell {
  kind: string;
  name: string;
  type: string;
  transient: boolean;
  count: number;
  values: Value[];
}

export type Bounds = [x0: number, y0: number, x1: number, y1: number];

export interface Points {
  count: number;
  total: number;
  binned: boolean;
  extent: Bounds | null;
  range: [number, number] | null;
  archetypes: string[];
  data: DataView;
}

export interface System {
  name: string;
  partition?: string;
  archetype?: string;
  condition?: string;
  enabled: boolean;
  pinned: boolean;
  splits: boolean;
  rows: number;
  runs: number;
  last_ns: number;
  mean_ns: number;
  longest_ns: number;
  reads: string[];
  writes: string[];
}

export interface Edge {
  from: number;
  to: number;
  thing: string;
  first: string;
  then: string;
}

export interface Schedule {
  systems: System[];
  edges: Edge[];
  threads: number;
}

export interface Steps {
  tick: number;
  steps: { by: Author; nanoseconds?: number; changed: number; created: number; deleted: number }[];
  events: { name: string; by: Author; count: number; values: Value[] }[];
}

export interface History {
  from: number;
  to: number;
  total: number;
  changes: Change[];
  plot: { ticks: number[]; values: (number | null)[] } | null;
  created?: Moment;
  deleted?: Moment;
}

export interface Bucket {
  tick: number;
  ticks: number;
  nanoseconds: number;
  bytes: number;
}

interface Past {
  tick?: number;
}
interface Page {
  offset?: number;
  limit?: number;
}
interface Paged {
  total: number;
  offset: number;
}
interface Span {
  from?: number;
  to?: number;
}

/** For each request, its arguments and its reply. */
export interface Requests {
  status: [object, Status];
  schema: [Past, Schema];
  archetypes: [Past, { archetypes: Usage[] }];
  rows: [
    Past & Page & { query: string; sort?: string; descending?: boolean },
    Paged & { rows: Row[]; stale: boolean },
  ];
  entity: [Past & { entity: string }, Entity];
  get: [Past & Place, { value?: Value; text?: string }];
  holders: [Past & Page & { entity: string }, Paged & { holders: Holder[] }];
  tree: [
    Past & Page & { field: string; parent?: string; find?: string },
    Paged & { nodes: TreeNode[]; path: Link[]; position?: number },
  ];
  cells: [Past, { cells: Cell[] }];
  points: [
    Past & {
      query: string;
      x: string;
      y: string;
      color?: string;
      bounds?: Bounds;
      limit?: number;
      width?: number;
      height?: number;
    },
    Points,
  ];
  schedule: [Past, Schedule];
  set: [Place & { text: string }, object];
  add: [Place, object];
  remove: [Place, object];
  create: [{ archetype: string; values: Record<string, string> }, Link];
  clone: [{ entity: string }, Link];
  spawn: [{ prefab: string }, Link];
  delete: [{ entity: string }, object];
  enable: [{ system: string; enabled: boolean }, object];
  pause: [object, Status];
  run: [object, Status];
  step: [object, Status];
  resume: [{ tick: number }, Status];
  watch: [Place, Status];
  unwatch: [{ watch: number }, Status];
  timeline: [Span & { buckets: number }, { first: number; last: number; buckets: Bucket[] }];
  steps: [{ tick: number }, Steps];
  history: [Place & Span & { limit?: number }, History];
}

export type Request = keyof Requests;
export type Arguments<R extends Request> = Requests[R][0];
export type Reply<R extends Request> = Requests[R][1];
