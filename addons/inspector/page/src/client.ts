// Sends requests.
import type { Arguments, Reply, Request } from "./protocol";

/** `status` is the library's by name, or else "gone", "busy" or "transport". */
export class Failure extends Error {
  constructor(
    readonly status: string,
    message: string,
    readonly position?: number,
  ) {
    super(message);
  }

  /** Whether the same request may well succeed later. */
  get passing(): boolean {
    return this.status === "gone" || this.status === "busy";
  }
}

export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  return new Failure("transport", error instanceof Error ? error.message : String(error));
}

function decodePoints(bytes: ArrayBuffer): unknown {
  const length = new DataView(bytes).getUint32(0, true);
  const head = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length))) as object;
  return { ...head, data: new DataView(bytes, 4 + length) };
}

/** Sends a request at once. Throws a Failure. */
export async function send<R extends Request>(request: R, args: Arguments<R>): Promise<Reply<R>> {
  const gone = () => {
    throw new Failure("gone", "The program has gone.");
  };
  const body = JSON.stringify({ request, ...args });
  const response = await fetch("api", { method: "POST", body }).catch(gone);
  // Another program has the port, and does not know this token.
  if (response.status === 403 || response.status === 404) gone();
  if (response.status === 503) throw new Failure("busy", "The program is not answering.");
  if (!response.ok)
    throw new Failure(
      "transport",
      `The server answered ${response.status} ${response.statusText}.`,
    );

  const bytes = await response.arrayBuffer().catch(gone);
  if (response.headers.get("content-type") === "application/octet-stream")
    return decodePoints(bytes) as Reply<R>;
  const reply = JSON.parse(new TextDecoder().decode(bytes)) as {
    error?: { status: string; message: string; position?: number };
  };
  if (reply.error) throw new Failure(reply.error.status, reply.error.message, reply.error.position);
  return reply;
}

// A browser opens six connections to a server. Two stay free for `status` and the user's commands.
let freeTurns = 4;
const waiting: (() => void)[] = [];

/** As `send`, for what the views read: a few go at a time. */
export async function ask<R extends Request>(request: R, args: Arguments<R>): Promise<Reply<R>> {
  if (freeTurns > 0) freeTurns--;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await send(request, args);
  } finally {
    const next = waiting.shift();
    if (next) next();
    else freeTurns++;
  }
}
