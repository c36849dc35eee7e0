import { Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { useCan } from '../../api/session';
import { usePrincipalOptions } from '../../api/whole-lists';
import { ChoicesField } from '../../components/compound-fields';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog } from '../../components/Form';
import { Card } from '../../components/Page';
import { Row } from '../../components/Table';
import type { TabProps } from './object-tab';

function ResponsibleDialog({ object, onClose }: TabProps & { onClose(): void }): ReactNode {
  const own = object.responsible.filter(({ objectId }) => objectId === object.id);
  const [chosen, setChosen] = useState(own.map(({ id }) => String(id)));
  const options = usePrincipalOptions().map((option) => ({
    ...option,
    hint: chosen.includes(option.value) ? `Number ${chosen.indexOf(option.value) + 1} to call` : undefined,
  }));
  const save = (): Promise<unknown> =>
    api.call('update-object', { object: object.id, responsibleIds: chosen.map(Number) });
  return (
    <FormDialog title={`Responsible for ${object.name}`} submit="Save" onSubmit={save} onClose={onClose}>
      <ChoicesField
        label="Users and groups"
        hint="Tick them in the order in which to call them."
        name="responsibleIds"
        options={options}
        value={chosen}
        onChange={setChosen}
      />
    </FormDialog>
  );
}

export function ResponsibleCard({ object }: TabProps): ReactNode {
  // Only admins can list the users to choose from.
  const edit = useCan()('administer') && (
    <DialogButton
      icon={Pencil}
      aria-label="Change who is responsible"
      dialog={(close) => <ResponsibleDialog object={object} onClose={close} />}
    />
  );
  const source = (objectId: number): ReactNode => {
    const ancestor = object.ancestors.find(({ id }) => id === objectId);
    return ancestor && `for ${ancestor.name}`;
  };
  return (
    <Card title="Responsible" actions={edit} flush>
      {object.responsible.length === 0 && <p className="padded muted">Nobody is named.</p>}
      <ul className="rows">
        {object.responsible.map(({ id, name, objectId }) => (
          <Row key={`${objectId} ${id}`} end={source(objectId)}>
            {name}
          </Row>
        ))}
      </ul>
    </Card>
  );
}
