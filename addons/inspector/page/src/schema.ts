// Reads values and lists fields by the schema's types.
import type { Archetype, Component, Link, Schema, Type, Value } from "./protocol";
import { entityName, rounded } from "./format";

/** A type by name, or with `count` an array of it. A tag has no type. */
export interface Shape {
  type?: string;
  count?: number;
}

export interface Part {
  name: string;
  /** What follows the whole's field to make this part's. */
  suffix: string;
  shape: Shape;
  value: Value;
}

/** Names come from the program, so one may well be `constructor`. */
export const member = <T>(object: Record<string, T> | undefined, name: string): T | undefined =>
  object && Object.hasOwn(object, name) ? object[name] : undefined;

export const typeOf = (schema: Schema, { type }: Shape): Type | undefined =>
  type === undefined ? undefined : member(schema.types, type);

export const isIsotope = (component: Component): boolean => component.kind.endsWith("isotope");

export const mayBeAbsent = (component: Component): boolean =>
  isIsotope(component) || ["optional", "tag", "finalizer"].includes(component.kind);

export const isNumeric = (type: Type | undefined): boolean =>
  ["int", "uint", "float"].includes(type?.kind ?? "");

export const findArchetype = (schema: Schema, name: string): Archetype | undefined =>
  [...schema.archetypes, ...schema.families].find((archetype) => archetype.name === name);

/** The archetype or family that a query's text starts with. */
export const queried = (schema: Schema, query: string): Archetype | undefined =>
  findArchetype(schema, query) ?? findArchetype(schema, query.replace(/:.*/s, "").trim());

const asObject = (value: Value | undefined) =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;

/** How many bytes or items this stands for, if the reply had no room for them. */
function omitted(type: Type | undefined, value: Value | undefined): number | undefined {
  if (type?.fields?.some(({ name }) => name === "omitted")) return undefined;
  const amount = member(asObject(value), "omitted");
  return typeof amount === "number" ? amount : undefined;
}

export function asLink(type: Type | undefined, value: Value): Link | undefined {
  const object = type?.targets && asObject(value);
  return typeof object?.entity === "string" ? (object as unknown as Link) : undefined;
}

/** The fields or items of a value, and how many more were left out. A scalar has none. */
export function partsOf(
  schema: Schema,
  shape: Shape,
  value: Value,
): { parts: Part[]; more: number; list: boolean } | undefined {
  const type = typeOf(schema, shape);
  if (Array.isArray(value)) {
    const item = { type: shape.count ? shape.type : type?.element };
    const more = omitted(typeOf(schema, item), value.at(-1));
    const parts = value
      .slice(0, more === undefined ? undefined : -1)
      .map((part, i) => ({ name: `[${i}]`, suffix: `[${i}]`, shape: item, value: part }));
    return { parts, more: more ?? 0, list: true };
  }
  const object = asObject(value);
  if (!object || !type?.fields || omitted(type, value) !== undefined) return undefined;
  const parts = type.fields.map((field) => ({
    name: field.name,
    suffix: `.${field.name}`,
    shape: field,
    value: member(object, field.name) ?? null,
  }));
  return { parts, more: 0, list: false };
}

/** A value without parts as text, and the class that colours it. */
export function scalarText(
  type: Type | undefined,
  value: Value,
  exact: boolean,
): [text: string, style: string] {
  const link = asLink(type, value);
  const left = omitted(type, value);
  if (link) return [entityName(link), "word"];
  if (left !== undefined) return [`… ${left} more`, "faint"];
  if (value === null) return ["null", "faint"];
  if (typeof value === "boolean") return [type ? String(value) : "✓", "word"];
  if (typeof value === "number")
    return [Object.is(value, -0) ? "-0" : exact ? String(value) : rounded(value), "number"];
  if (typeof value === "string") {
    if (isNumeric(type)) return [value, "number"];
    return type?.kind === "enum" ? [value, "word"] : [JSON.stringify(value), "text"];
  }
  const { hex, text } = asObject(value) ?? {};
  if (typeof text === "string") return [JSON.stringify(text), "text"];
  return [typeof hex === "string" ? `<${hex}>` : JSON.stringify(value), "faint"];
}

export interface Field {
  field: string;
  shape: Shape;
  type: Type | undefined;
  optional?: boolean;
}

const SHORT_ARRAY = 4;

/** The scalars within a shape, but for those in lists and long arrays. */
export function leaves(schema: Schema, field: string, shape: Shape): Field[] {
  const type = typeOf(schema, shape);
  if (shape.count && type?.kind !== "char")
    return Array.from({ length: shape.count <= SHORT_ARRAY ? shape.count : 0 }, (_, i) =>
      leaves(schema, `${field}[${i}]`, { type: shape.type }),
    ).flat();
  if (type?.fields) return type.fields.flatMap((f) => leaves(schema, `${field}.${f.name}`, f));
  return type?.kind === "list" || type?.kind === "opaque" ? [] : [{ field, shape, type }];
}

/** A component's fields: itself, or each of an isotope's keys. */
export function componentFields(component: Component): string[] {
  if (!isIsotope(component)) return [component.name];
  return (component.keys ?? []).map(({ key, name }) => {
    const plain = name !== undefined && /^[A-Za-z_]\w*$/.test(name);
    return `${component.name}[${plain ? name : key}]`;
  });
}

export const fieldsOf = (schema: Schema, archetype: Archetype): Field[] =>
  archetype.components.flatMap((component) =>
    componentFields(component)
      .flatMap((field) => leaves(schema, field, component))
      .map((leaf) => ({ ...leaf, optional: mayBeAbsent(component) })),
  );

/** A sketch of a shape's text form, to prompt with. */
export function exampleOf(schema: Schema, shape: Shape): string {
  const type = typeOf(schema, shape);
  if (type?.fields) return `{${type.fields.map(({ name }) => `${name}: …`).join(", ")}}`;
  if (type?.enumerators) return type.enumerators.map(({ name }) => name).join(" | ");
  if (type?.targets) return `${type.targets[0] ?? ""} 1`;
  if (type?.kind === "string") return '"…"';
  return type?.kind === "list" ? "[…]" : (shape.type ?? "");
}

/** The shape of what a path leads to. */
export function shapeAt(schema: Schema, shape: Shape, path: string): Shape {
  for (const step of path.match(/\[\d+\]|[^.[]+/g) ?? []) {
    const type = typeOf(schema, shape);
    shape = step.startsWith("[")
      ? { type: shape.count ? shape.type : type?.element }
      : (type?.fields?.find(({ name }) => name === step) ?? {});
  }
  return shape;
}

/** The shape of an archetype's field. */
export function shapeOfField(schema: Schema, archetype: string, field: string): Shape {
  const component = findArchetype(schema, archetype)?.components.find(
    ({ name }) => field.startsWith(name) && /^($|[.[])/.test(field.slice(name.length)),
  );
  if (!component) return {};
  const path = field.slice(component.name.length);
  const key = /^\[("(\\.|[^"\\])*"|[^\]]*)\]/;
  return shapeAt(schema, component, isIsotope(component) ? path.replace(key, "") : path);
}
