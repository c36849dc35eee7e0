import type { ReactNode } from 'react';
import type { Level } from '../../../../features/logs/line';
import { Badge, type Tone } from '../../components/Badge';
import { Notice } from '../../components/states';
import { inWords } from '../../lib/format';

const TONES: Partial<Record<Level, Tone>> = {
  emergency: 'bad',
  alert: 'bad',
  critical: 'bad',
  error: 'severe',
  warning: 'warn',
};

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: 'short', timeStyle: 'medium' });

export function clockTime(time: string): string {
  return clock.format(new Date(time));
}

export function LevelBadge({ level }: { level?: Level }): ReactNode {
  return level && <Badge tone={TONES[level]}>{inWords(level)}</Badge>;
}

export function CutShort({ reason }: { reason?: string }): ReactNode {
  return reason && <Notice tone="warn">{reason}</Notice>;
}
