import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { DialogButton } from '../../components/DialogButton';
import { Card } from '../../components/Page';
import type { TabProps } from '../estate/object-tab';
import { MaintenanceDialog } from './MaintenanceDialog';
import { Windows } from './Windows';

function StartDialog({ object, onClose }: TabProps & { onClose(): void }): ReactNode {
  return (
    <MaintenanceDialog
      subject={object.name}
      onStart={(window) => api.call('start-maintenance', { ...window, object: object.id })}
      onClose={onClose}
    />
  );
}

export default function MaintenanceTab({ object }: TabProps): ReactNode {
  const start = object.rights.control && (
    <DialogButton icon={Wrench} dialog={(close) => <StartDialog object={object} onClose={close} />}>
      Start maintenance
    </DialogButton>
  );
  return (
    <Card title="Maintenance windows" actions={start} flush>
      <Windows object={object.id} />
    </Card>
  );
}
