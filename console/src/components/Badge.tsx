import {
  Ban,
  Check,
  ChevronsUp,
  ChevronUp,
  Circle,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleHelp,
  CircleX,
  Clock,
  Eye,
  FlaskConical,
  Hand,
  LoaderCircle,
  type LucideIcon,
  OctagonAlert,
  Pause,
  Pencil,
  StickyNote,
  TriangleAlert,
  Wrench,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { inWords } from '../lib/format';

export type Tone = 'neutral' | 'info' | 'good' | 'notice' | 'warn' | 'severe' | 'bad';

export function Badge({
  tone = 'neutral',
  icon: Icon,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {Icon && <Icon className={Icon === LoaderCircle ? 'spin' : undefined} />}
      {children}
    </span>
  );
}

const LOOKS: [Tone, LucideIcon, string[]][] = [
  [
    'good',
    CircleCheck,
    ['normal', 'up', 'completed', 'done', 'approved', 'answered', 'resolved', 'recovered', 'enabled', 'sent'],
  ],
  ['notice', ChevronUp, ['warning']],
  ['warn', ChevronsUp, ['minor']],
  ['severe', TriangleAlert, ['major']],
  ['bad', OctagonAlert, ['critical', 'down', 'dangerous']],
  ['good', CircleCheck, ['verified']],
  ['warn', CircleHelp, ['unverified']],
  ['bad', CircleX, ['failed', 'error', 'not-sent', 'rolled-back']],
  ['bad', Ban, ['blocked', 'rejected']],
  ['warn', Hand, ['pending', 'waiting', 'proposed']],
  ['warn', CircleHelp, ['unknown']],
  ['warn', Pencil, ['write']],
  ['info', LoaderCircle, ['running', 'open']],
  ['info', CircleDot, ['new', 'outstanding']],
  ['info', FlaskConical, ['simulated']],
  ['info', Wrench, ['maintenance']],
  ['neutral', Eye, ['read-only']],
  ['neutral', StickyNote, ['note']],
  ['neutral', Check, ['acknowledged']],
  ['neutral', Clock, ['scheduled', 'queued', 'sleeping']],
  ['neutral', Pause, ['paused', 'disabled']],
  [
    'neutral',
    CircleDashed,
    ['cancelled', 'expired', 'withdrawn', 'skipped', 'dismissed', 'terminated', 'unmanaged'],
  ],
];

/** Any state, severity or class of the API, as a word with a colour and a shape. */
export function toneOf(state: string): Tone {
  return LOOKS.find(([, , states]) => states.includes(state))?.[0] ?? 'neutral';
}

export function State({ state, children }: { state: string; children?: ReactNode }): ReactNode {
  const [tone, icon] = LOOKS.find(([, , states]) => states.includes(state)) ?? ['neutral', Circle];
  return (
    <Badge tone={tone} icon={icon}>
      {children ?? inWords(state)}
    </Badge>
  );
}
