import { Download, Maximize, ZoomIn, ZoomOut } from 'lucide-react';
import { type PointerEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { api } from '../../api/http';
import { useAction } from '../../api/queries';
import type { InputOf } from '../../api/types';
import { toneOf } from '../../components/Badge';
import { Button } from '../../components/Button';
import { toast } from '../../components/Toasts';
import { download } from '../../lib/download';
import { asSvgFile } from './export';
import {
  boxAround,
  describeLink,
  layOut,
  type MapNode,
  type NetworkMap,
  type Point,
  savedPoint,
  viewBoxOf,
} from './layout';
import { type MapMark, markOfLink, markOfNode } from './marks';
import { useViewport } from './viewport';

/** A press that moves less, in pixels, is a click. */
const DRAG_FROM = 4;
const NOTE_SHOWN = 28;
const CROSS = 'M-5-5 5 5M-5 5 5-5';

interface Props {
  map: NetworkMap;
  marks: MapMark[];
  /** A node's id, or a link's description. */
  selected: string;
  onSelect(selected: string): void;
}

interface Press {
  screen: Point;
  point: Point;
  nodeId?: number;
  dragged?: boolean;
  /** Where the node is now. The release can come before the state that holds it is rendered. */
  position?: Point;
}

function clipped(note = ''): string {
  return note.length > NOTE_SHOWN ? `${note.slice(0, NOTE_SHOWN)}…` : note;
}

function NodeShape({ node, mark }: { node: MapNode; mark?: MapMark }): ReactNode {
  const { name, status, consequenceOf, note } = node;
  return (
    <>
      <title>{`${name}: ${consequenceOf ? `cut off by ${consequenceOf.object}` : status}`}</title>
      {mark && (
        <g className="map-mark" data-tone={mark.tone}>
          <circle r={20} />
          <text y={-28}>{clipped(mark.note)}</text>
        </g>
      )}
      <circle r={14} />
      {status === 'critical' && !consequenceOf && <path d={CROSS} />}
      <text y={31}>{name}</text>
      <text y={46} className="map-note">
        {clipped(note)}
      </text>
    </>
  );
}

/** It lays the map out once. Give it a new key when the set of nodes changes. */
export function Drawing({ map, marks, selected, onSelect }: Props): ReactNode {
  const svg = useRef<SVGSVGElement>(null);
  const press = useRef<Press>(undefined);
  const [laidOut] = useState(() => layOut(map));
  const [moved, setMoved] = useState<Record<number, Point>>({});
  const points = new Map<number | null, Point | undefined>(
    map.nodes.map((node) => [node.id, moved[node.id] ?? savedPoint(node) ?? laidOut.get(node.id)]),
  );
  const whole = boxAround([...points.values()].flatMap((point) => point ?? []));
  const view = useViewport(svg, whole);
  const save = useAction((mark: InputOf<'mark-network-map'>) => api.call('mark-network-map', mark));

  // Once a position has been saved or cleared, use the server's position again.
  const positions = map.nodes.map(({ x, y }) => [x, y]).join();
  useEffect(() => {
    if (!press.current) setMoved({});
  }, [positions]);

  function onPointerDown(event: PointerEvent): void {
    const target = event.target as SVGElement;
    const { node, link } = target.closest<SVGElement>('[data-node], [data-link]')?.dataset ?? {};
    const screen = { x: event.clientX, y: event.clientY };
    press.current = { screen, point: view.pointAt(event), nodeId: node ? Number(node) : undefined };
    event.currentTarget.setPointerCapture(event.pointerId);
    if (node ?? link) onSelect(node ?? link ?? '');
  }

  function onPointerMove(event: PointerEvent): void {
    const held = press.current;
    if (!held) return;
    held.dragged ||= Math.hypot(event.clientX - held.screen.x, event.clientY - held.screen.y) > DRAG_FROM;
    if (!held.dragged) return;
    const { x, y } = view.pointAt(event);
    held.position = { x: Math.round(x), y: Math.round(y) };
    if (held.nodeId) setMoved({ ...moved, [held.nodeId]: held.position });
    else view.pan({ x: held.point.x - x, y: held.point.y - y });
  }

  function onRelease(): void {
    const held = press.current;
    press.current = undefined;
    if (held?.nodeId && held.dragged)
      save.mutate(
        { node: held.nodeId, position: held.position },
        { onError: ({ message }) => toast(`Not saved: ${message}`, 'bad') },
      );
  }

  const exportSvg = (): void => {
    if (svg.current) download('map.svg', 'image/svg+xml', asSvgFile(svg.current, whole));
  };

  return (
    <div className="card map">
      <div className="row map-tools">
        <Button icon={ZoomIn} repeats aria-label="Zoom in" onClick={() => view.zoom(1.4)} />
        <Button icon={ZoomOut} repeats aria-label="Zoom out" onClick={() => view.zoom(1 / 1.4)} />
        <Button icon={Maximize} aria-label="Show it all" onClick={() => view.show(whole)} />
        <Button icon={Download} onClick={exportSvg}>
          SVG
        </Button>
      </div>
      <svg
        ref={svg}
        className="map-drawing"
        role="img"
        aria-label="Network map. The list view has the same nodes and links"
        viewBox={viewBoxOf(view.box)}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onLostPointerCapture={onRelease}
      >
        {map.links.map((link) => {
          const [from, to] = [points.get(link.from.nodeId), points.get(link.to.nodeId)];
          if (!from || !to) return null;
          const [name, d] = [describeLink(link), `M${from.x} ${from.y}L${to.x} ${to.y}`];
          const mark = markOfLink(marks, map, link);
          return (
            <g key={name} data-link={name} data-selected={selected === name}>
              <title>{name}</title>
              <path d={d} className="map-grip" />
              <path d={d} className="map-cable" />
              {mark && (
                <g className="map-mark" data-tone={mark.tone}>
                  <path d={d} />
                  <text x={(from.x + to.x) / 2} y={(from.y + to.y) / 2 - 8}>
                    {clipped(mark.note)}
                  </text>
                </g>
              )}
            </g>
          );
        })}
        {map.nodes.map((node) => (
          <g
            key={node.id}
            data-node={node.id}
            data-tone={node.status === 'unknown' ? 'neutral' : toneOf(node.status)}
            data-selected={selected === String(node.id)}
            data-cut-off={node.consequenceOf !== undefined}
            data-outside={node.outside}
            transform={`translate(${points.get(node.id)?.x} ${points.get(node.id)?.y})`}
          >
            <NodeShape node={node} mark={markOfNode(marks, node.name)} />
          </g>
        ))}
      </svg>
    </div>
  );
}
