import type { ReactNode } from 'react';
import type { Right } from '../../api/types';
import { Badge } from '../../components/Badge';

const MEANINGS: Record<Right, string> = {
  'use-assistant': 'Start chats and tasks',
  'manage-operators': 'Create and change operators',
  approve: 'Decide approvals',
  'go-nuts': 'Let changes run without approval',
  'read-files': 'List, read and search files',
  'write-files': 'Ask to create and change files',
  'manage-files': 'Ask to delete and rename files, and make folders',
  'use-terminal': 'Open a terminal, with no approvals, on nodes that they control',
  'send-alerts': 'Post to the alert intake',
  administer: 'Everything, on every object',
};

export const RIGHT_OPTIONS = Object.entries(MEANINGS).map(([value, hint]) => ({
  value: value as Right,
  hint,
}));

/** A user, a group or a token, with its rights. */
export function Holder({ name, rights }: { name: string; rights: string[] }): ReactNode {
  return (
    <div className="row">
      <strong>{name}</strong>
      {rights.map((right) => (
        <Badge key={right} tone={right === 'administer' || right === 'go-nuts' ? 'warn' : 'neutral'}>
          {right}
        </Badge>
      ))}
    </div>
  );
}
