// Makes the session from the connection and the route.
import { useState } from "preact/hooks";
import { asFailure, ask, type Failure, send } from "./client";
import { useConnection } from "./connection";
import { useLoad } from "./load";
import { useRoute } from "./route";
import { type Session, SessionContext } from "./session";
import { Shell } from "./shell";
import { useTheme } from "./theme";
import { Empty, IconButton, Refusal } from "./widgets";

export function App() {
  const [{ state, status, era }, refresh] = useConnection();
  const route = useRoute();
  const theme = useTheme();
  const [refusal, setRefusal] = useState<Failure>();
  const [commands, setCommands] = useState(0);

  const gone = state === "gone";
  const tick = status?.history && /^\d+$/.test(route.tick ?? "") ? Number(route.tick) : undefined;
  // What was refused for a tick that had yet to come is asked again when it has.
  const ahead = tick !== undefined && tick > (status?.history?.last ?? 0);
  const liveStamp = gone
    ? null
    : `${era} ${status?.revision ?? 0} ${commands} ${String(status?.paused)}`;
  const stamp = gone || tick === undefined ? liveStamp : `${era} ${commands} ${String(ahead)}`;

  // A past tick may be from before a migration, which a file's status does not tell. Isotopes gain
  // keys without the schema's number moving, so it is also read again now and then.
  const migrated =
    status && (status.schema > 0 || status.source === "recording") ? tick : undefined;
  const schema = useLoad(
    status ? () => ask("schema", { tick: migrated }).catch(() => ask("schema", {})) : null,
    { subject: null, detail: [status?.schema, migrated], stamp: liveStamp, every: 3000 },
  );

  if (!status || !schema.data)
    return (
      <main class="splash">
        {gone ? (
          <Empty title="The program has gone">Run it again, and open the address it prints.</Empty>
        ) : schema.error ? (
          <Refusal error={schema.error} />
        ) : (
          <Empty title={state === "busy" ? "Waiting for the program to poll…" : "Connecting…"} />
        )}
      </main>
    );

  const command: Session["command"] = async (request, args) => {
    const reply = await send(request, args);
    setRefusal(undefined);
    setCommands((before) => before + 1);
    refresh();
    return reply;
  };
  const live = !gone && status.source === "program";
  const session: Session = {
    status,
    schema: schema.data,
    route,
    theme,
    gone,
    tick,
    stamp,
    liveStamp,
    live,
    editable: live && status.allow_changes && tick === undefined,
    command,
    act: (request, args, then) =>
      void command(request, args).then(then, (thrown: unknown) => setRefusal(asFailure(thrown))),
  };

  return (
    <SessionContext.Provider value={session}>
      <Shell busy={state === "busy"} onRetry={refresh} />
      {refusal && (
        <div class="toast">
          <Refusal error={refusal} />
          <IconButton icon="close" label="Dismiss" onClick={() => setRefusal(undefined)} />
        </div>
      )}
    </SessionContext.Provider>
  );
}
