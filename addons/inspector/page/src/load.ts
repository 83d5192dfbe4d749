// Keeps a reply up to date, with one request on its way at most.
import { useEffect, useMemo, useState } from "preact/hooks";
import { asFailure, type Failure } from "./client";

export interface Loaded<T> {
  data?: T;
  error?: Failure;
}

interface Options<T> {
  /** What the data is about. Data on another subject is not shown while this loads. */
  subject: unknown;
  /** The rest of what was asked. A change asks at once, and the old data stays until the reply. */
  detail?: unknown;
  /** A change asks again, at a pace that spares the program. With null, nothing is asked. */
  stamp: string | null;
  /** The least milliseconds between such requests. */
  every?: number;
  /** Whether a better reply may be had by asking again. */
  unfinished?: (data: T) => boolean;
}

interface Want<T> extends Options<T> {
  load: () => Promise<T>;
  subject: string;
  detail: string;
}

type Result<T> = Loaded<T> & { subject?: string };

/** After a reply that took some time, the program is left alone for this many times as long. */
const REST = 3;

/** A program that is paused needs no sparing, and what is shown of it must be up to date. */
export const pace = { sparing: true };

class Loader<T> {
  private want?: Want<T>;
  private had?: Want<T>;
  private busy = false;
  private restsUntil = 0;
  private timer?: number;

  constructor(private readonly report: (result: Result<T>) => void) {}

  ask(want: Want<T> | undefined): void {
    this.want = want;
    this.advance();
  }

  private advance(): void {
    const { want, had } = this;
    clearTimeout(this.timer);
    if (this.busy || !want || want.stamp === null) return;
    const same = had?.subject === want.subject && had.detail === want.detail;
    if (same && had.stamp === want.stamp) return;
    const retry = had?.stamp === null;
    const wait = same && (pace.sparing || retry) ? this.restsUntil - performance.now() : 0;
    if (wait > 0) this.timer = window.setTimeout(() => this.advance(), wait);
    else void this.run(want);
  }

  private async run(want: Want<T>): Promise<void> {
    const start = performance.now();
    let settled: boolean;
    this.busy = true;
    try {
      const data = await want.load();
      settled = !want.unfinished?.(data);
      this.report({ subject: want.subject, data });
    } catch (thrown) {
      const error = asFailure(thrown);
      // When the program goes, the page keeps what it last saw.
      settled = !error.passing;
      if (settled) this.report({ subject: want.subject, error });
    }
    const now = performance.now();
    this.restsUntil = now + Math.max(want.every ?? 80, Math.min(REST * (now - start), 3000));
    this.had = settled ? want : { ...want, stamp: null };
    this.busy = false;
    this.advance();
  }
}

export function useLoad<T>(load: (() => Promise<T>) | null, options: Options<T>): Loaded<T> {
  const [result, setResult] = useState<Result<T>>({});
  const loader = useMemo(() => new Loader<T>(setResult), []);
  const subject = JSON.stringify([options.subject]);
  const detail = JSON.stringify([options.detail]);
  useEffect(() => {
    loader.ask(load ? { ...options, load, subject, detail } : undefined);
    return () => loader.ask(undefined);
  }, [subject, detail, options.stamp, load === null]);
  return load && result.subject === subject ? result : {};
}
