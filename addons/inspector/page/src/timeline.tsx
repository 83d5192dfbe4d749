// The bar of time: pausing, stepping, scrubbing, resuming and watches.
import { useEffect, useState } from "preact/hooks";
import { ask } from "./client";
import { bytes, clamp, count, duration, percent, placeName } from "./format";
import { useLoad } from "./load";
import type { Bucket } from "./protocol";
import { go, slide } from "./route";
import { goToTick, isRecorded, type Session, traceRoute, useSession } from "./session";
import { useShortcuts } from "./shortcuts";
import { Dialog, Icon, IconButton, PlaceName, RouteLink } from "./widgets";

const BUCKETS = 240;
/** A recording plays at 60 ticks a second. */
const PLAY_MS = 50;
const PLAY_TICKS = 3;

/** The end of the history stands for the present, unless recording has stopped before that. */
function show({ status }: Session, tick: number, move = slide): void {
  const { first = 0, last = 0, error } = status.history ?? {};
  const present = error === undefined ? last : Math.min(status.tick, last + 1);
  move({ tick: tick >= present ? undefined : String(Math.max(first, tick)) });
}

/** Bars for the mean time of each run of ticks. */
function Profile({ buckets, first, last }: { buckets: Bucket[]; first: number; last: number }) {
  // One slow tick is not to flatten the rest.
  const times = buckets.map((bucket) => bucket.nanoseconds).sort((a, b) => a - b);
  const top = 1.3 * (times[Math.floor(times.length * 0.95)] ?? 0) || 1;
  const bars = buckets.map(({ tick, ticks, nanoseconds }) => {
    const height = clamp(nanoseconds / top, 0.04, 1);
    return `M${tick - 1 - first} 1v${-height}h${ticks * 0.75}v${height}z`;
  });
  return (
    <svg viewBox={`0 0 ${Math.max(1, last - first)} 1`} preserveAspectRatio="none" aria-hidden>
      <path d={bars.join("")} />
    </svg>
  );
}

function Scrubber({ first, last }: { first: number; last: number }) {
  const session = useSession();
  const { tick, liveStamp, gone } = session;
  const { data } = useLoad(() => ask("timeline", { buckets: BUCKETS }), {
    subject: null,
    stamp: liveStamp,
    every: 500,
  });
  const at = clamp(tick ?? last, first, last);
  const bucket = data?.buckets.filter((candidate) => candidate.tick <= at).at(-1);
  return (
    <div class="scrubber">
      <div class="track">
        {data && <Profile {...data} />}
        <span class="future" style={{ width: percent(last - at, last - first) }} />
        <input
          type="range"
          aria-label="Tick"
          min={first}
          max={last}
          value={at}
          disabled={gone}
          onInput={({ currentTarget }) =>
            show(session, currentTarget.valueAsNumber, tick === undefined ? go : slide)
          }
        />
      </div>
      <div class="ends">
        <span>{count(first)}</span>
        {bucket && (
          <span>
            {duration(bucket.nanoseconds)} and {bytes(bucket.bytes)} of changes a tick
          </span>
        )}
        <span>{count(last)}</span>
      </div>
    </div>
  );
}

function Watches() {
  const { status, live, act } = useSession();
  if (status.watches.length === 0) return null;
  return (
    <ul class="watches" aria-label="Watches">
      {status.watches.map((watch) => (
        <li key={watch.watch}>
          <Icon name="eye" />
          <RouteLink to={traceRoute(watch)}>
            <PlaceName place={watch} />
          </RouteLink>
          <IconButton
            icon="close"
            label={`Stop watching ${placeName(watch)}`}
            disabled={!live}
            onClick={() => act("unwatch", { watch: watch.watch })}
          />
        </li>
      ))}
    </ul>
  );
}

export function Timeline() {
  const session = useSession();
  const { status, tick, live, gone, act } = session;
  const { history } = status;
  const [playing, setPlaying] = useState(false);
  const [resuming, setResuming] = useState<number>();
  const shown = tick ?? status.tick;
  const recording = status.source === "recording";

  useEffect(() => {
    if (!playing) return undefined;
    if (tick === undefined || gone) {
      setPlaying(false);
      return undefined;
    }
    const timer = setTimeout(() => show(session, tick + PLAY_TICKS), PLAY_MS);
    return () => clearTimeout(timer);
  }, [playing, tick]);

  const moving = recording ? playing : !status.paused;
  const toggle = () => {
    if (live) act(status.paused ? "run" : "pause", {});
    else if (recording && history) {
      if (!playing && tick === undefined) goToTick(history.first);
      setPlaying(!playing);
    }
  };
  const canGoBack = !gone && history !== null && shown > history.first;
  const back = () => {
    if (canGoBack)
      show(session, Math.min(shown - 1, history.last), tick === undefined ? go : slide);
  };
  const forward = () => {
    if (tick !== undefined) show(session, tick + 1);
    else if (live) act("step", {});
  };
  useShortcuts({ " ": toggle, p: toggle, ",": back, ".": forward, l: () => goToTick(undefined) });

  if (status.source === "save") return null;
  return (
    <footer class={tick === undefined ? "timeline" : "timeline past"} aria-label="Time">
      <div class="transport">
        <IconButton icon="back" label="Step back" disabled={!canGoBack} onClick={back} />
        <button
          class="primary round"
          aria-label={moving ? "Pause" : "Run"}
          title={moving ? "Pause (space)" : "Run (space)"}
          disabled={gone}
          onClick={toggle}
        >
          <Icon name={moving ? "pause" : "play"} />
        </button>
        <IconButton
          icon="forward"
          label="Step"
          disabled={gone || (!live && tick === undefined)}
          onClick={forward}
        />
      </div>
      <div class="now">
        <span>{tick === undefined ? "Tick" : "Past tick"}</span>
        <strong data-testid="tick">{count(shown)}</strong>
      </div>
      {history ? <Scrubber {...history} /> : <p class="hint spring">Nothing is recorded.</p>}
      <div class="travel">
        {live && status.allow_changes && history && (
          <button disabled={!isRecorded(status, tick)} onClick={() => setResuming(tick)}>
            <Icon name="resume" /> Resume from here
          </button>
        )}
        {history && (
          <button disabled={tick === undefined} onClick={() => goToTick(undefined)}>
            {recording ? "End" : "Present"}
          </button>
        )}
      </div>
      <Watches />
      {resuming !== undefined && (
        <Dialog
          title={`Resume from tick ${count(resuming)}`}
          onClose={() => setResuming(undefined)}
        >
          <p>The program's world goes back to that tick, and the later ticks are forgotten.</p>
          <div class="buttons">
            <button
              class="primary"
              onClick={() => {
                setResuming(undefined);
                act("resume", { tick: resuming }, () => goToTick(undefined));
              }}
            >
              Resume
            </button>
          </div>
        </Dialog>
      )}
    </footer>
  );
}
