import { ZoomOut } from 'lucide-react';
import { type PointerEvent, type ReactNode, useState } from 'react';
import type { ReplyOf } from '../../api/types';
import { Button } from '../../components/Button';
import { Card } from '../../components/Page';
import { counted } from '../../lib/format';
import { CutShort, clockTime } from './parts';
import { between, type Period } from './period';

interface Props {
  statistics: ReplyOf<'get-log-statistics'>;
  onZoom(period: Period): void;
}

/** The steps at which a drag began and at which it is now. */
type Drag = [number, number];

function Bars({ statistics: { since, until, groups, stepSeconds = 1 }, onZoom }: Props): ReactNode {
  const [drag, setDrag] = useState<Drag>();
  const stepMs = stepSeconds * 1000;
  const first = Math.floor(Date.parse(since) / stepMs);
  const stepOf = (time: string): number => Math.floor(Date.parse(time) / stepMs) - first;
  const steps = stepOf(until) + 1;
  const peak = Math.max(...groups.map(({ count }) => count));

  function stepAt({ clientX, currentTarget }: PointerEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.min(Math.max(Math.floor(((clientX - left) / width) * steps), 0), steps - 1);
  }
  function begin(event: PointerEvent): void {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setDrag([stepAt(event), stepAt(event)]);
  }
  function zoom(): void {
    if (drag) onZoom(between((first + Math.min(...drag)) * stepMs, (first + Math.max(...drag) + 1) * stepMs));
  }
  return (
    <svg
      className="log-volume"
      viewBox={`0 0 ${steps} 100`}
      preserveAspectRatio="none"
      role="img"
      aria-label={`Lines over time, with ${counted(peak, 'line')} in the busiest step`}
      onPointerDown={begin}
      onPointerMove={(event) => drag && setDrag([drag[0], stepAt(event)])}
      onPointerUp={zoom}
      onLostPointerCapture={() => setDrag(undefined)}
    >
      {groups.map(({ key, count }) => {
        const height = Math.max(3, (100 * count) / peak);
        const start = key ?? since;
        return (
          <rect key={key} x={stepOf(start)} y={100 - height} width={0.85} height={height}>
            <title>{`${clockTime(start)}: ${counted(count, 'line')}`}</title>
          </rect>
        );
      })}
      {drag && (
        <rect opacity={0.2} x={Math.min(...drag)} width={Math.abs(drag[1] - drag[0]) + 1} height={100} />
      )}
    </svg>
  );
}

/** A chart of lines over time. A click zooms in on one bar, and a drag on several. */
export function Volume({ statistics, onZoom }: Props): ReactNode {
  const { since, until, total, cutShort } = statistics;
  function zoomOut(): void {
    const [start, end] = [Date.parse(since), Date.parse(until)];
    const length = end - start;
    onZoom(between(Math.max(start - length, 1000), Math.max(end, Math.min(end + length, Date.now()))));
  }
  return (
    <Card>
      <CutShort reason={cutShort} />
      {total > 0 && <Bars statistics={statistics} onZoom={onZoom} />}
      <div className="row">
        <p className="grow muted small">
          <strong>{counted(total, 'line')}</strong> from {clockTime(since)} to {clockTime(until)}.
          {total > 0 && ' Click or drag on the bars to zoom in.'}
        </p>
        <Button variant="quiet" icon={ZoomOut} onClick={zoomOut}>
          Zoom out
        </Button>
      </div>
    </Card>
  );
}
