import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import { State } from '../../components/Badge';
import { Card, Facts, Page } from '../../components/Page';
import { Loaded, Notice } from '../../components/states';
import { Time } from '../../components/Time';
import { useId } from '../../lib/url';
import { ObjectLink } from '../estate/objects';
import { Actions } from './Actions';
import { LatestAnalysis } from './Analysis';
import { Comments } from './Comments';
import { LinkedAlarms, Precedents, RelatedEvents } from './Context';
import { type IncidentProps, IncidentState } from './incidents';
import { Timeline } from './Timeline';

function Summary({ incident }: IncidentProps): ReactNode {
  const { id, title, description, objectId, assignee, createdAt, resolvedAt, closedAt } = incident;
  const { data: around } = useApi('get-incident-topology-context', { id });
  const troubled = around?.siblings.filter(({ worstAlarm }) => worstAlarm);
  return (
    <Card>
      <strong className="plain">{title}</strong>
      {description && <p className="plain">{description}</p>}
      <Facts
        facts={{
          Object: objectId && <ObjectLink {...incident} />,
          'Cut off by': around?.consequenceOf?.object,
          'Also alarming nearby': troubled?.map(({ name }) => name).join(', '),
          Assignee: assignee ?? 'Nobody',
          Analysis: <LatestAnalysis incident={incident} />,
          Opened: <Time at={createdAt} />,
          Resolved: resolvedAt && <Time at={resolvedAt} />,
          Closed: closedAt && <Time at={closedAt} />,
        }}
      />
    </Card>
  );
}

function IncidentView({ incident }: IncidentProps): ReactNode {
  const { id, state, severity, mergedInto } = incident;
  const badges = (
    <>
      <IncidentState state={state} /> {severity && <State state={severity} />}
    </>
  );
  return (
    <Page
      title={`Incident ${id}`}
      parent={{ to: '/incidents', label: 'Incidents' }}
      summary={badges}
      actions={<Actions incident={incident} />}
    >
      {mergedInto && (
        <Notice tone="info">
          It has the same cause as <Link to={`/incidents/${mergedInto}`}>incident {mergedInto}</Link>, which
          took its alarms.
        </Notice>
      )}
      <div className="columns">
        <div className="stack">
          <Summary incident={incident} />
          <Timeline incident={incident} />
        </div>
        <div className="stack">
          <Comments incident={incident} />
          <LinkedAlarms incident={incident} />
          <Precedents incident={incident} />
          <RelatedEvents incident={incident} />
        </div>
      </div>
    </Page>
  );
}

export default function IncidentPage(): ReactNode {
  const query = useApi('get-incident-details', { id: useId() }, { live: ['incidents', 'alarms'] });
  return <Loaded query={query}>{(incident) => <IncidentView incident={incident} />}</Loaded>;
}
