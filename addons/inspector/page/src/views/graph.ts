// Lays out the schedule.
import { graphlib, layout } from "@dagrejs/dagre";
import type { Edge } from "../protocol";

export const NODE_WIDTH = 184;
export const NODE_HEIGHT = 52;
const LETTER_WIDTH = 6.2;

interface Point {
  x: number;
  y: number;
}

export interface Arrow extends Point {
  from: number;
  to: number;
  label: string;
  path: string;
}

export interface Graph {
  width: number;
  height: number;
  /** Centres, in the order of the systems. */
  nodes: Point[];
  arrows: Arrow[];
}

/** For each system, those that it waits for and not by way of another. Edges lead forward. */
function directWaits(systems: number, edges: Edge[]): number[][] {
  const waits = Array.from({ length: systems }, (): number[] => []);
  const behind = Array.from({ length: systems }, () => new Set<number>());
  for (const { from, to } of [...edges].sort((a, b) => a.to - b.to || b.from - a.from)) {
    if (behind[to]?.has(from)) continue;
    waits[to]?.push(from);
    for (const earlier of [from, ...(behind[from] ?? [])]) behind[to]?.add(earlier);
  }
  return waits;
}

/** Rounds each corner between the middles of its sides. */
function curve(points: Point[]): string {
  return points
    .map(({ x, y }, i) => {
      const next = points[i + 1];
      if (i === 0 || !next) return `${i === 0 ? "M" : "L"}${x} ${y}`;
      return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
    })
    .join("");
}

export function layOut(systems: number, edges: Edge[]): Graph {
  const graph = new graphlib.Graph();
  graph.setGraph({ nodesep: 20, ranksep: 44, edgesep: 12, marginx: 24, marginy: 24 });
  const waits = directWaits(systems, edges);
  waits.forEach((_, i) => graph.setNode(String(i), { width: NODE_WIDTH, height: NODE_HEIGHT }));
  const labelled = waits.flatMap((earlier, to) =>
    earlier.map((from) => {
      const things = new Set(
        edges.filter((edge) => edge.from === from && edge.to === to).map(({ thing }) => thing),
      );
      const [thing = ""] = things;
      const label = things.size > 1 ? `${thing} +${things.size - 1}` : thing;
      const room = { width: label.length * LETTER_WIDTH, height: 14, labelpos: "c" };
      graph.setEdge(String(from), String(to), room);
      return { from, to, label };
    }),
  );
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    nodes: waits.map((_, i) => graph.node(String(i))),
    arrows: labelled.map((arrow) => {
      const edge = graph.edge(String(arrow.from), String(arrow.to));
      return { ...arrow, x: Number(edge.x), y: Number(edge.y), path: curve(edge.points) };
    }),
  };
}
