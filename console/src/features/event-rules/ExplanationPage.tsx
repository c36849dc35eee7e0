import type { ReactNode } from 'react';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { Badge, State } from '../../components/Badge';
import { Output } from '../../components/Code';
import { Card, Facts, Page } from '../../components/Page';
import { Loaded, Notice } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import { useId } from '../../lib/url';
import { ObjectLink } from '../estate/objects';
import { Deeds, type Firing, SUPPRESSIONS } from './firings';

type Explanation = ReplyOf<'explain-event'>;

const VERDICTS = {
  matches: 'Matches',
  'no-match': 'Does not match',
  disabled: 'Disabled',
  'not-reached': 'An earlier rule stopped processing',
};

const WANTS = {
  events: 'Event is',
  minSeverity: 'At least',
  scope: 'At or below',
  tag: 'Tagged',
  text: 'Message holds',
};

function Conditions({ conditions }: Pick<Firing, 'conditions'>): ReactNode {
  if (conditions.length === 0) return 'It has no conditions';
  return conditions.map(({ field, wanted, actual, matched }) => (
    <div key={field}>
      {WANTS[field]} {wanted}:{' '}
      {matched ? 'yes' : <strong>no, {actual ? `it has "${actual}"` : 'it has none'}</strong>}
    </div>
  ));
}

function ExplanationView({ event, firings, suppressed, policy }: Explanation): ReactNode {
  return (
    <Page
      title={`Event ${event.id}`}
      parent={{ to: '/event-rules/firings', label: 'Firings' }}
      summary={<State state={event.severity} />}
    >
      <Card>
        <strong className="plain">{event.message}</strong>
        <Facts
          facts={{
            Event: <code>{event.name}</code>,
            Object: event.objectId && <ObjectLink {...event} />,
            When: <Time at={event.time} />,
          }}
        />
        {Object.keys(event.details).length > 0 && <Output value={event.details} />}
      </Card>
      {suppressed && <Notice tone="info">{SUPPRESSIONS[suppressed]}</Notice>}
      <div className="columns">
        <Card title="What fired" flush>
          {firings.length === 0 && <p className="padded muted">No rule has fired on it.</p>}
          <ul className="rows">
            {firings.map((firing) => (
              <Row key={firing.id} detail={<Conditions {...firing} />}>
                <strong>{firing.rule}</strong>
                <div>
                  <Deeds firing={firing} />
                </div>
              </Row>
            ))}
          </ul>
        </Card>
        <Card title="Against today's rules" flush>
          {policy.length === 0 && <p className="padded muted">There are no rules.</p>}
          <ul className="rows">
            {policy.map(({ ruleId, rule, verdict, conditions }) => (
              <Row
                key={ruleId}
                detail={<Conditions conditions={conditions} />}
                end={<Badge tone={verdict === 'matches' ? 'good' : 'neutral'}>{VERDICTS[verdict]}</Badge>}
              >
                <strong>{rule}</strong>
              </Row>
            ))}
          </ul>
        </Card>
      </div>
    </Page>
  );
}

export default function ExplanationPage(): ReactNode {
  const query = useApi('explain-event', { id: useId() }, { live: ['event-rules'] });
  return <Loaded query={query}>{(explained) => <ExplanationView {...explained} />}</Loaded>;
}
