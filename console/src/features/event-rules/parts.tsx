import type { UseQueryResult } from '@tanstack/react-query';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ItemOf } from '../../api/types';
import { useAdminList } from '../../api/whole-lists';
import { ActionButton } from '../../components/ActionButton';
import { DialogButton } from '../../components/DialogButton';
import { Tabs } from '../../components/filters';
import { Page } from '../../components/Page';

export type Rule = ItemOf<'get-event-processing-policy'>;
export type ServerAction = ItemOf<'get-event-processing-actions'>;
export type Template = ItemOf<'list-event-templates'>;

export const useRules = (): UseQueryResult<Rule[]> =>
  useAdminList('get-event-processing-policy', ['event-rules']);
export const useServerActions = (): UseQueryResult<ServerAction[]> =>
  useAdminList('get-event-processing-actions', ['event-rules']);
export const useTemplates = (): UseQueryResult<Template[]> =>
  useAdminList('list-event-templates', ['event-rules']);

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
  remove,
  dialog,
}: {
  name: string;
  remove(): Promise<unknown>;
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
        action={remove}
      />
    </>
  );
}
