// Shows values, on a line or as a tree of fields that can be traced and edited.
import { Fragment } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { asFailure, type Failure } from "./client";
import { count } from "./format";
import type { Place, Value } from "./protocol";
import { asLink, partsOf, scalarText, type Shape, typeOf } from "./schema";
import { samePlace, tracedPlace, traceRoute, useSession, useShown } from "./session";
import { EntityLink, handleKey, Icon, IconButton, Pager, Refusal, RouteLink } from "./widgets";

const INLINE_PARTS = 8;
const OPEN_PARTS = 12;
const PAGE = 50;

export function Inline(props: {
  shape: Shape;
  value: Value | undefined;
  exact?: boolean;
  tabIndex?: number;
}) {
  const { schema } = useSession();
  const { shape, value, exact = false, tabIndex } = props;
  if (value === undefined) return <span class="faint">absent</span>;
  const whole = partsOf(schema, shape, value);
  if (!whole) {
    const type = typeOf(schema, shape);
    const link = asLink(type, value);
    if (link) return <EntityLink link={link} tabIndex={tabIndex} />;
    const [text, style] = scalarText(type, value, exact);
    return <span class={style}>{text}</span>;
  }
  const shown = whole.parts.slice(0, INLINE_PARTS);
  const more = whole.parts.length - shown.length + whole.more;
  return (
    <span class="faint">
      {whole.list ? "[" : "{"}
      {shown.map((part, i) => (
        <Fragment key={part.name}>
          {i > 0 && ", "}
          {!whole.list && `${part.name}: `}
          <Inline shape={part.shape} value={part.value} exact={exact} tabIndex={tabIndex} />
        </Fragment>
      ))}
      {more > 0 && ` … ${count(more)} more`}
      {whole.list ? "]" : "}"}
    </span>
  );
}

/** A line of text that is sent as a command. It stays, with the library's message, if refused. */
export function Editor(props: {
  label: string;
  text: string;
  placeholder?: string;
  suggestions?: string[];
  submit: (text: string) => Promise<unknown>;
  onDone: () => void;
}) {
  const input = useRef<HTMLInputElement>(null);
  const [error, setError] = useState<Failure>();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    input.current?.focus();
    input.current?.select();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <form
      class="editor"
      onKeyDown={(event) => handleKey(event, { Escape: props.onDone })}
      onSubmit={(event) => {
        event.preventDefault();
        props
          .submit(input.current?.value ?? "")
          .then(props.onDone, (thrown: unknown) => setError(asFailure(thrown)));
      }}
    >
      <input
        ref={input}
        aria-label={props.label}
        aria-invalid={error !== undefined}
        defaultValue={props.text}
        placeholder={props.placeholder}
        spellcheck={false}
        autocomplete="off"
      />
      <button class="primary">Set</button>
      <IconButton icon="close" label="Cancel" onClick={props.onDone} />
      {props.suggestions && <p class="hint">{props.suggestions.join(", ")}</p>}
      <Refusal error={error} />
    </form>
  );
}

/** A value and its parts. Without a place they are only shown. */
export function ValueTree(props: {
  name: string;
  shape: Shape;
  value: Value;
  place?: Place;
  depth?: number;
  onRemove?: () => void;
}) {
  const { schema, route, editable, command, act } = useSession();
  const { name, shape, value, place, depth = 0 } = props;
  const given = partsOf(schema, shape, value);
  const size = given ? given.parts.length + given.more : 0;
  const [open, setOpen] = useState(depth < 2 && size <= OPEN_PARTS);
  // An array that shared its reply with others has more room in one of its own.
  const alone = useShown("get", open && place && given?.more ? place : null, { every: 1000 });
  const whole = partsOf(schema, shape, alone.data?.value ?? value);
  const [offset, setOffset] = useState(0);
  const [draft, setDraft] = useState<string>();
  const traced = tracedPlace(route);
  const isTraced = place && traced && samePlace(place, traced);
  const field = place?.field || name;
  const unfolded = open && whole?.parts.length ? whole : undefined;
  const edit =
    place && editable && shape.type !== undefined
      ? () => act("get", place, ({ text }) => setDraft(text ?? ""))
      : undefined;
  const indent = { paddingLeft: `${depth * 14}px` };

  return (
    <>
      <div class={isTraced ? "field traced" : "field"} data-field={field}>
        <span class="name" style={indent}>
          {size > 0 ? (
            <button
              class="twist"
              aria-label={`Parts of ${field}`}
              aria-expanded={open}
              onClick={() => setOpen(!open)}
            >
              <Icon name="chevron" />
            </button>
          ) : (
            <span class="twist" />
          )}
          {place ? (
            <RouteLink to={traceRoute(place)} title={`History of ${field}`} current={isTraced}>
              {name}
            </RouteLink>
          ) : (
            name
          )}
        </span>
        <span class="value" onDblClick={edit}>
          {unfolded ? (
            <span class="type">
              {unfolded.list
                ? `${count(unfolded.parts.length + unfolded.more)} items`
                : shape.type !== name && shape.type}
            </span>
          ) : (
            <Inline shape={shape} value={value} exact={!whole} />
          )}
        </span>
        <span class="tools">
          {edit && <IconButton icon="edit" label={`Edit ${field}`} onClick={edit} />}
          {editable && props.onRemove && (
            <IconButton icon="minus" label={`Remove ${field}`} onClick={props.onRemove} />
          )}
        </span>
      </div>
      {place && editable && draft !== undefined && (
        <Editor
          label={`New value of ${field}`}
          text={draft}
          suggestions={typeOf(schema, shape)?.enumerators?.map((enumerator) => enumerator.name)}
          submit={(text) => command("set", { ...place, text })}
          onDone={() => setDraft(undefined)}
        />
      )}
      {unfolded && (
        <>
          {unfolded.parts.slice(offset, offset + PAGE).map((part) => (
            <ValueTree
              key={part.name}
              name={part.name}
              shape={part.shape}
              value={part.value}
              depth={depth + 1}
              place={
                place && { ...place, field: ((place.field ?? "") + part.suffix).replace(/^\./, "") }
              }
            />
          ))}
          <Pager offset={offset} size={PAGE} total={unfolded.parts.length} onMove={setOffset} />
          {unfolded.more > 0 && (
            <p class="hint">{count(unfolded.more)} more are too many to send.</p>
          )}
        </>
      )}
    </>
  );
}
