// A field's values over time, with a mark in its author's colour at each change.
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { clamp, count, rounded } from "./format";
import type { Change, History, Type } from "./protocol";
import { goToTick, useSession } from "./session";
import { authorColor, useSize } from "./widgets";

const WHOLE_STEPS = Array.from({ length: 19 }, (_, i) => [1, 2, 5].map((n) => n * 10 ** i)).flat();

interface Props {
  history: History;
  changes: Change[];
  type: Type | undefined;
  onZoom: (from: number, to: number) => void;
}

function axisLabel(type: Type | undefined, value: number): string {
  if (type?.kind === "bool") return ["false", "true"][value] ?? "";
  if (type?.enumerators) return type.enumerators.find((e) => e.value === value)?.name ?? "";
  return Math.abs(value) >= 1e9 ? value.toExponential(3) : rounded(value);
}

/** A change's new value on the plot's scale. */
function level(type: Type | undefined, { new: value }: Change): number {
  const named = type?.enumerators?.find(({ name }) => name === value);
  return Number(named?.value ?? value);
}

/** A line ends at its last point, so a value gets another where it goes, and at the end. */
function steps({ plot, to }: History): uPlot.AlignedData {
  const ticks: number[] = [];
  const values: (number | null)[] = [];
  const add = (tick: number, value = values.at(-1) ?? null) => {
    ticks.push(tick);
    values.push(value);
  };
  plot?.ticks.forEach((tick, i) => {
    const value = plot.values[i] ?? null;
    if (value === null) add(tick);
    add(tick, value);
  });
  if (ticks.at(-1) !== to) add(to);
  return [ticks, values];
}

export function Plot(props: Props) {
  const { theme, tick } = useSession();
  const frame = useRef<HTMLDivElement>(null);
  const readout = useRef<HTMLDivElement>(null);
  const chart = useRef<uPlot>();
  const size = useSize(frame);
  // The chart outlives renders, and its hooks read the latest.
  const latest = useRef({ ...props, tick });
  latest.current = { ...props, tick };

  function drawMarks(u: uPlot): void {
    const { changes, type, tick: shown } = latest.current;
    const { ctx, bbox } = u;
    const inside = (x: number) => x >= bbox.left - 1 && x <= bbox.left + bbox.width + 1;
    const radius = (changes.length > 60 ? 2.2 : 3.5) * devicePixelRatio;
    ctx.save();
    for (const change of changes) {
      const x = u.valToPos(change.tick, "x", true);
      ctx.fillStyle = theme.color(authorColor(change.by));
      ctx.beginPath();
      ctx.arc(x, u.valToPos(level(type, change), "y", true), radius, 0, 2 * Math.PI);
      if (inside(x)) ctx.fill();
    }
    const x = u.valToPos(shown ?? NaN, "x", true);
    ctx.fillStyle = theme.color("past");
    if (inside(x)) ctx.fillRect(x - devicePixelRatio, bbox.top, 2 * devicePixelRatio, bbox.height);
    ctx.restore();
  }

  useEffect(() => {
    if (!frame.current) return undefined;
    const { type } = latest.current;
    const tickAt = (u: uPlot, left: number) => {
      const { from, to } = latest.current.history;
      return clamp(Math.round(u.posToVal(left, "x")), from, to);
    };
    const axis: uPlot.Axis = {
      stroke: theme.color("faint"),
      font: `11px ${theme.color("sans")}`,
      grid: { stroke: theme.color("line-soft"), width: 1 },
      ticks: { show: false },
    };
    const u = new uPlot(
      {
        ...size,
        padding: [12, 16, 0, 0],
        legend: { show: false },
        cursor: { y: false, drag: { setScale: false, dist: 6 } },
        scales: {
          x: { time: false },
          y:
            type?.enumerators || type?.kind === "bool"
              ? { range: (_, least, most) => [least - 0.5, most + 0.5] }
              : {},
        },
        axes: [
          { ...axis, size: 26, space: 70, incrs: WHOLE_STEPS, values: (_, at) => at.map(count) },
          {
            ...axis,
            space: 28,
            ...(type?.kind === "float" ? {} : { incrs: WHOLE_STEPS }),
            values: (_, at) => at.map((value) => axisLabel(type, value)),
            // There are no labels in the first pass.
            size: (_, labels: string[] | null) =>
              20 + 7 * Math.max(2, ...(labels ?? []).map((label) => label.length)),
          },
        ],
        series: [
          {},
          {
            stroke: theme.color("accent"),
            fill: theme.color("accent-wash"),
            width: 1.5,
            paths: uPlot.paths.stepped?.({ align: 1 }),
            points: { show: false },
          },
        ],
        hooks: {
          draw: [drawMarks],
          setCursor: [
            ({ cursor: { idx }, data: [ticks, values] }) => {
              const value = values?.[idx ?? -1];
              if (readout.current)
                readout.current.textContent =
                  typeof value === "number"
                    ? `tick ${count(ticks[idx ?? 0] ?? 0)}: ${axisLabel(type, value)}`
                    : "";
            },
          ],
          setSelect: [
            (self) => {
              const { left, width } = self.select;
              if (width > 0) latest.current.onZoom(tickAt(self, left), tickAt(self, left + width));
              self.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
            },
          ],
        },
      },
      [[], []],
      frame.current,
    );
    // uPlot swallows the click that ends a drag.
    u.over.addEventListener("click", (event) =>
      goToTick(tickAt(u, event.clientX - u.over.getBoundingClientRect().left)),
    );
    chart.current = u;
    return () => u.destroy();
  }, [theme]);

  useEffect(() => chart.current?.setSize(size), [theme, size]);
  useEffect(() => {
    chart.current?.setData(steps(props.history));
  }, [theme, props.history, props.changes, tick]);

  return (
    <div class="plot" ref={frame} role="img" aria-label="Plot of the field over time">
      <div class="readout" ref={readout} />
    </div>
  );
}
