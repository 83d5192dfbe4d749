// What every part of the page shares.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { ask } from "./client";
import { type Loaded, useLoad } from "./load";
import type { Arguments, Place, Reply, Request, Schema, Status } from "./protocol";
import { go, type Route } from "./route";
import type { Theme } from "./theme";

export interface Session {
  status: Status;
  schema: Schema;
  route: Route;
  theme: Theme;
  gone: boolean;
  /** The past tick that is shown, or nothing for the present. */
  tick: number | undefined;
  /** Changes whenever what is shown may have. It is null while nothing can be asked. */
  stamp: string | null;
  /** The same for what is about all of time. */
  liveStamp: string | null;
  /** Whether a running program is there to take commands. */
  live: boolean;
  editable: boolean;
  /** Sends a command, and throws its refusal. */
  command: <R extends Request>(request: R, args: Arguments<R>) => Promise<Reply<R>>;
  /** Sends a command, and shows its refusal. */
  act: <R extends Request>(
    request: R,
    args: Arguments<R>,
    then?: (reply: Reply<R>) => void,
  ) => void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("There is no session here.");
  return session;
}

/** Keeps the reply to a request about the shown tick up to date. */
export function useShown<R extends Request>(
  request: R,
  args: Arguments<R> | null,
  options: { subject?: unknown; every?: number } = {},
): Loaded<Reply<R>> {
  const { tick, stamp } = useSession();
  return useLoad(args && (() => ask(request, { ...args, tick })), {
    subject: options.subject ?? args,
    detail: [args, tick],
    stamp,
    every: options.every,
  });
}

/** The field whose history is open. */
export function tracedPlace({ entity, global, field }: Route): Place | undefined {
  if (global !== undefined) return { global, field };
  return entity !== undefined && field !== undefined ? { entity, field } : undefined;
}

export const traceRoute = ({ entity, global, field }: Place): Route => ({
  ...(global === undefined && { entity }),
  global,
  field: field || undefined,
  span: undefined,
});

export const entityRoute = (entity: string | undefined): Route => ({
  entity,
  global: undefined,
  field: undefined,
  span: undefined,
});

export const samePlace = (a: Place, b: Place): boolean =>
  a.entity === b.entity && a.global === b.global && (a.field ?? "") === (b.field ?? "");

/** Ticks leave the history when it is full, and when the program resumes from an earlier one. */
export const isRecorded = ({ history }: Status, tick: number | undefined): boolean =>
  history !== null && tick !== undefined && tick >= history.first && tick <= history.last;

export const goToTick = (tick: number | undefined): void => go({ tick: tick?.toString() });
