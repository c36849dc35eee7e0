import { skipToken } from '@tanstack/react-query';
import { Eye, FolderInput, KeyRound, MessageCircleQuestion, Tag, Trash2, Wrench, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries';
import { useAskAbout } from '../../components/assistant';
import { Button } from '../../components/Button';
import { DialogButton } from '../../components/DialogButton';
import { toast } from '../../components/Toasts';
import {
  countOf,
  DeleteMany,
  MaintainMany,
  ManageMany,
  MoveMany,
  SetLoginOfMany,
  TagMany,
} from './bulk-dialogs';
import type { Selection } from './selection';
import './tree.css';

const ACTIONS = [
  { label: 'Move', icon: FolderInput, right: 'modify', Dialog: MoveMany },
  { label: 'Tag', icon: Tag, right: 'modify', Dialog: TagMany },
  { label: 'Set login', icon: KeyRound, right: 'modify', Dialog: SetLoginOfMany },
  { label: 'Maintenance', icon: Wrench, right: 'control', Dialog: MaintainMany },
  { label: 'Manage', icon: Eye, right: 'modify', Dialog: ManageMany },
  { label: 'Delete', icon: Trash2, right: 'modify', Dialog: DeleteMany },
] as const;

/** What can be done to the selection. The rights on its first object decide what is offered. */
export function BulkActions({ selection: { objects, clear } }: { selection: Selection }): ReactNode {
  const askAbout = useAskAbout();
  const [first] = objects;
  const { data } = useApi('get-object', first ? { object: first.id } : skipToken, { live: [] });
  if (!first) return null;
  const onDone = (message: string): void => {
    toast(message);
    clear();
  };
  return (
    <section className="card row bulk-actions" aria-label="Selection">
      <strong role="status">{countOf(objects)} selected</strong>
      <Button variant="quiet" icon={X} aria-label="Clear the selection" onClick={clear} />
      {askAbout && (
        <Button
          icon={MessageCircleQuestion}
          onClick={() => askAbout({ type: 'text', text: objects.map(({ name }) => name).join(', ') })}
        >
          Ask
        </Button>
      )}
      {ACTIONS.filter(({ right }) => data?.rights[right]).map(({ label, icon, Dialog }) => (
        <DialogButton
          key={label}
          icon={icon}
          variant={Dialog === DeleteMany ? 'danger' : undefined}
          dialog={(close) => <Dialog objects={objects} onDone={onDone} onClose={close} />}
        >
          {label}
        </DialogButton>
      ))}
    </section>
  );
}
