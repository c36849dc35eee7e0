import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { Page } from '../../components/Page';
import { Loaded } from '../../components/states';
import { edited } from '../../lib/form-values';
import { useId } from '../../lib/url';
import { type OperatorFields, OperatorForm } from './OperatorForm';
import type { Operator } from './parts';

function Edit({ operator }: { operator: Operator }): ReactNode {
  const [opened] = useState(operator);
  const to = `/operators/${opened.id}`;
  // Only what was changed here is sent, so that a form left open does not undo what others did meanwhile.
  const save = (values: OperatorFields): Promise<Operator> =>
    api.call('edit-operator', { ...edited<OperatorFields>(opened, values), id: opened.id });
  return (
    <Page title="Edit operator" parent={{ to, label: opened.name }} narrow>
      <OperatorForm initial={opened} submit="Save" cancelTo={to} save={save} />
    </Page>
  );
}

export default function EditOperatorPage(): ReactNode {
  return (
    <Loaded query={useApi('get-operator', { id: useId() })}>
      {(operator) => <Edit operator={operator} />}
    </Loaded>
  );
}
