import { Bell, Hand, Info } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import type { ItemOf } from '../../api/types';
import { Badge } from '../../components/Badge';

export type Message = ItemOf<'list-messages'>;

export const MESSAGE_TYPES = {
  informational: { label: 'Info', tone: 'neutral', icon: Info },
  alert: { label: 'Alert', tone: 'severe', icon: Bell },
  'approval-request': { label: 'Request', tone: 'neutral', icon: Hand },
} as const satisfies Record<Message['type'], unknown>;

export function MessageType({ type }: Pick<Message, 'type'>): ReactNode {
  const { label, ...look } = MESSAGE_TYPES[type];
  return <Badge {...look}>{label}</Badge>;
}

export function markRead(id: number): Promise<unknown> {
  return api.call('mark-message-read', { id });
}
