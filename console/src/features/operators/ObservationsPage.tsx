import { Telescope } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi, useList } from '../../api/queries';
import { useCan } from '../../api/session';
import { Filter } from '../../components/filters';
import { ObjectPicker } from '../../components/ObjectPicker';
import { Card, Page } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { useParam } from '../../lib/url';
import { ObservationRows } from './ObservationList';
import type { Observation } from './Review';

const STATES: Observation['state'][] = ['new', 'acknowledged', 'dismissed'];

export default function ObservationsPage(): ReactNode {
  const can = useCan();
  const [state, setState] = useParam('state');
  const [operatorId, setOperatorId] = useParam('operatorId');
  const [objectId, setObjectId] = useParam('objectId');
  const observations = useList('list-observations', { state, operatorId, objectId });
  const operators = useApi('list-operators', { limit: 1000 }, { enabled: can('manage-operators'), live: [] });
  const operatorOptions = operators.data?.items.map(({ id, name }) => ({ value: String(id), label: name }));
  const empty = (
    <Empty
      icon={Telescope}
      title={state || operatorId || objectId ? 'No observation matches' : 'No observations yet'}
    >
      Operators record here what they find, each time with its evidence.
    </Empty>
  );
  return (
    <Page title="Observations">
      <div className="row filters">
        <Filter label="State" value={state} onChange={setState} options={STATES} />
        {operatorOptions && (
          <Filter label="Operator" value={operatorId} onChange={setOperatorId} options={operatorOptions} />
        )}
        <ObjectPicker
          label="Within"
          value={Number(objectId) || undefined}
          onChange={(object) => setObjectId(String(object?.id ?? ''))}
        />
      </div>
      <Card flush>
        <Paged list={observations} empty={empty}>
          {(items) => <ObservationRows observations={items} />}
        </Paged>
      </Card>
    </Page>
  );
}
