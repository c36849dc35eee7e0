import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import { DialogButton } from '../../components/DialogButton';
import { Card, Page } from '../../components/Page';
import { actionsColumn, EditButton, RemoveButton } from '../../components/row-actions';
import { Loaded } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { AttributeDialog } from './AttributeDialog';
import { AssetTabs, type Attribute, constraintsOf, FOLLOW_ASSETS } from './assets';

const COLUMNS: Column<Attribute>[] = [
  {
    title: 'Attribute',
    kind: 'main',
    cell: (attribute) => (
      <>
        {attribute.label}
        <div className="muted small">{constraintsOf(attribute)}</div>
        <div className="muted small">{attribute.choices.join(', ')}</div>
      </>
    ),
  },
  { title: 'Name', cell: ({ name }) => <code>{name}</code> },
  { title: 'Type', cell: ({ type }) => type },
];

const ACTIONS = actionsColumn<Attribute>((attribute) => (
  <>
    <EditButton
      name={attribute.label}
      dialog={(close) => <AttributeDialog attribute={attribute} onClose={close} />}
    />
    <RemoveButton
      name={attribute.label}
      effect="Every asset loses its value. The change log keeps them."
      action={() => api.call('delete-asset-attribute', { name: attribute.name, withValues: true })}
    />
  </>
));

export default function SchemaPage(): ReactNode {
  const isAdmin = useCan()('administer');
  const schema = useApi('get-asset-schema', {}, FOLLOW_ASSETS);
  const add = (
    <DialogButton variant="primary" icon={Plus} dialog={(close) => <AttributeDialog onClose={close} />}>
      New attribute
    </DialogButton>
  );
  return (
    <Page title="Assets" actions={isAdmin && add}>
      <AssetTabs />
      <Card flush>
        <Loaded query={schema}>
          {({ items }) => (
            <Table
              items={items}
              columns={isAdmin ? [...COLUMNS, ACTIONS] : COLUMNS}
              keyOf={({ name }) => name}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
