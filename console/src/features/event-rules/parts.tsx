import type { UseQueryResult } from '@tanstack/react-query';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { eventRule } from '../../../../features/event-rules/rules';
import type { serverAction } from '../../../../features/event-rules/server-actions';
import type { eventTemplate } from '../../../../features/event-rules/templates';
import { api } from '../../api/http';
import type { Reply } from '../../api/types';
import { useAdminList } from '../../api/whole-lists';
import { ActionButton } from '../../components/ActionButton';
import { DialogButton } from '../../components/DialogButton';
import { Tabs } from '../../components/filters';
import { Page } from '../../components/Page';

export type Rule = Reply<typeof eventRule>;
export type ServerAction = Reply<typeof serverAction>;
export type Template = Reply<typeof eventTemplate>;

export const useRules = (): UseQueryResult<Rule[]> => useAdminList('/v1/event-rules', ['event-rules']);
export const useServerActions = (): UseQueryResult<ServerAction[]> =>
  useAdminList('/v1/server-actions', ['event-rules']);
export const useTemplates = (): UseQueryResult<Template[]> =>
  useAdminList('/v1/event-templates', ['event-rules']);

export const MACROS =
  'May hold {{event}}, {{severity}}, {{object}}, {{objectId}}, {{message}} or {{details.NAME}}.';

const TABS = [
  { to: '/event-rules', label: 'Rules' },
  { to: '/event-rules/firings', label: 'Firings' },
  { to: '/event-rules/actions', label: 'Server actions' },
  { to: '/event-rules/templates', label: 'Templates' },
];

type Dialog = (close: () => void) => ReactNode;

export function PolicyPage({
  add,
  children,
}: {
  add?: { label: string; dialog: Dialog };
  children: ReactNode;
}): ReactNode {
  const button = add && (
    <DialogButton variant="primary" icon={Plus} dialog={add.dialog}>
      {add.label}
    </DialogButton>
  );
  return (
    <Page title="Event rules" actions={button}>
      <Tabs label="Event processing" tabs={TABS} />
      {children}
    </Page>
  );
}

export function EditAndDelete({
  name,
  path,
  dialog,
}: {
  name: string;
  path: string;
  dialog: Dialog;
}): ReactNode {
  return (
    <>
      <DialogButton variant="quiet" icon={Pencil} aria-label={`Edit ${name}`} dialog={dialog} />
      <ActionButton
        variant="quiet"
        icon={Trash2}
        aria-label={`Delete ${name}`}
        confirm={{ title: `Delete ${name}?`, text: 'This cannot be undone.', verb: 'Delete' }}
        action={() => api.delete(path)}
      />
    </>
  );
}
