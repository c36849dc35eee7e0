import { Pencil, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionButton } from './ActionButton';
import { DialogButton } from './DialogButton';
import type { Column } from './Table';

export function actionsColumn<Item>(buttons: (item: Item) => ReactNode): Column<Item> {
  return {
    title: 'Actions',
    kind: 'number',
    cell: (item) => <div className="row-actions">{buttons(item)}</div>,
  };
}

export function EditButton({
  name,
  dialog,
}: {
  name: string;
  dialog(close: () => void): ReactNode;
}): ReactNode {
  return <DialogButton variant="quiet" icon={Pencil} aria-label={`Edit ${name}`} dialog={dialog} />;
}

interface RemoveProps {
  verb?: string;
  name: string;
  /** The consequence of the removal, shown in the confirmation. */
  effect: string;
  action(): Promise<unknown>;
}

export function RemoveButton({ verb = 'Delete', name, effect, action }: RemoveProps): ReactNode {
  const label = `${verb} ${name}`;
  return (
    <ActionButton
      variant="quiet"
      icon={Trash2}
      aria-label={label}
      action={action}
      confirm={{ title: `${label}?`, text: effect, verb }}
    />
  );
}
