// Follows the program's status.
import { useEffect, useMemo, useState } from "preact/hooks";
import { asFailure, send } from "./client";
import { pace } from "./load";
import type { Status } from "./protocol";

export interface Connection {
  state: "connecting" | "open" | "busy" | "gone";
  status?: Status;
  /** Grows when what was read of the past may no longer hold. */
  era: number;
}

const RUNNING_MS = 100;
const RESTING_MS = 250;
const HIDDEN_MS = 2000;
const PATIENCE_MS = 2000;

function follow(report: (connection: Connection) => void) {
  let connection: Connection = { state: "connecting", era: 0 };
  let timer: number | undefined;
  let asking = false;
  let again = false;
  let failures = 0;

  function update(changes: Partial<Connection>): void {
    const next = { ...connection, ...changes };
    if (JSON.stringify(next) !== JSON.stringify(connection)) report((connection = next));
  }

  async function poll(): Promise<void> {
    clearTimeout(timer);
    again = asking;
    if (asking) return;
    asking = true;
    const patience = setTimeout(() => update({ state: "busy" }), PATIENCE_MS);
    try {
      const status = await send("status", {});
      const rewound = status.tick < (connection.status?.tick ?? 0);
      failures = 0;
      pace.sparing = status.source === "program" && !status.paused;
      if (status.source === "gone") update({ state: "gone" });
      else update({ state: "open", status, era: connection.era + Number(rewound) });
    } catch (error) {
      // One connection may break while the program lives.
      if (asFailure(error).status === "busy") update({ state: "busy" });
      else if (++failures > 1) update({ state: "gone" });
    }
    clearTimeout(patience);
    asking = false;
    schedule();
  }

  function schedule(): void {
    // Whoever has the port next is not to be sent this token unasked.
    if (connection.state === "gone") return;
    const running = connection.status?.source === "program" && !connection.status.paused;
    const delay = document.hidden ? HIDDEN_MS : running ? RUNNING_MS : RESTING_MS;
    timer = window.setTimeout(() => void poll(), again ? 0 : delay);
  }

  return () => void poll();
}

/** The connection, and a function that asks for the status now. */
export function useConnection(): [Connection, () => void] {
  const [connection, setConnection] = useState<Connection>({ state: "connecting", era: 0 });
  const refresh = useMemo(() => follow(setConnection), []);
  useEffect(refresh, [refresh]);
  return [connection, refresh];
}
