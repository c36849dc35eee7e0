import { Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useList } from '../../api/queries';
import { Filter } from '../../components/filters';
import { Card } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { useParam } from '../../lib/url';
import { Deeds, type Firing } from './firings';
import { PolicyPage, useRules } from './parts';

const COLUMNS: Column<Firing>[] = [
  {
    title: 'Event',
    kind: 'main',
    cell: ({ eventId, event, message, rule }) => (
      <>
        <Link className="item-link" to={`/events/${eventId}`}>
          {message || event}
        </Link>
        <div className="muted small">
          {event} → {rule}
        </div>
      </>
    ),
  },
  { title: 'What it did', cell: (firing) => <Deeds firing={firing} /> },
  { title: 'When', cell: ({ time }) => <Time at={time} /> },
];

export default function FiringsPage(): ReactNode {
  const [ruleId, setRuleId] = useParam('ruleId');
  const { data: rules = [] } = useRules();
  const firings = useList('list-rule-firings', { ruleId }, { live: ['event-rules'] });
  const options = rules.map(({ id, name }) => ({ value: String(id), label: name }));
  return (
    <PolicyPage>
      <Filter label="Rule" options={options} value={ruleId} onChange={setRuleId} />
      <Card flush>
        <Paged list={firings} empty={<Empty icon={Workflow} title="Nothing has fired" />}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
    </PolicyPage>
  );
}
