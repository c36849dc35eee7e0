import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from 'd3-force';
import type { ReplyOf } from '../../api/types';

export type NetworkMap = ReplyOf<'get-network-map'>;
export type MapNode = NetworkMap['nodes'][number];
export type MapLink = NetworkMap['links'][number];

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

const MARGIN = 90;
const SMALLEST_VIEW = 520;

export function savedPoint({ x, y }: MapNode): Point | undefined {
  return x === null || y === null ? undefined : { x, y };
}

/** Places the nodes around those with a saved position. The same map always comes out the same. */
export function layOut({ nodes, links }: NetworkMap): Map<number, Point> {
  const bodies = nodes.map((node) => ({ id: node.id, fx: node.x, fy: node.y, x: Number.NaN, y: Number.NaN }));
  type Body = (typeof bodies)[number];
  const springs = links.flatMap(({ from, to }) =>
    from.nodeId && to.nodeId ? { source: from.nodeId, target: to.nodeId } : [],
  );
  forceSimulation(bodies)
    .force(
      'links',
      forceLink<Body, (typeof springs)[number]>(springs)
        .id(({ id }) => id)
        .distance(100),
    )
    .force('apart', forceManyBody().strength(-700))
    .force('labels', forceCollide(42))
    .force('x', forceX().strength(0.04))
    .force('y', forceY().strength(0.08))
    .stop()
    .tick(200);
  return new Map(bodies.map(({ id, x, y }) => [id, { x, y }]));
}

export function boxAround(points: Point[]): Box {
  const span = (values: number[]): [number, number] => {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const size = Math.max(high - low + 2 * MARGIN, SMALLEST_VIEW);
    return [(low + high - size) / 2, size];
  };
  const [x, width] = span(points.map((point) => point.x));
  const [y, height] = span(points.map((point) => point.y));
  return { x, y, width, height };
}

export function viewBoxOf({ x, y, width, height }: Box): string {
  return `${x} ${y} ${width} ${height}`;
}

export function describeLink({ from, to }: MapLink): string {
  return [from, to].map(({ name, port }) => (port ? `${name} ${port}` : name)).join(' to ');
}
