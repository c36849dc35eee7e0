import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import { AskAbout } from '../../components/assistant';
import { State } from '../../components/Badge';
import { EvidenceList } from '../../components/Evidence';
import { Markdown } from '../../components/Markdown';
import { Card, Facts, Page } from '../../components/Page';
import { PageLink } from '../../components/PageLink';
import { Loaded } from '../../components/states';
import { formatTime } from '../../lib/format';
import { useId } from '../../lib/url';
import { PartOf } from '../incidents/PartOf';
import { History, type ObservationDetail } from './ObservationHistory';
import { Origin, Severity } from './ObservationList';
import { Review } from './Review';

function OpenObservation({ observation }: { observation: ObservationDetail }): ReactNode {
  const can = useCan();
  const { id, title, body, evidence, runId, operator, operatorId } = observation;
  const summary = (
    <>
      <Severity observation={observation} /> <State state={observation.state} />{' '}
      <Origin observation={observation} />
    </>
  );
  const actions = (
    <>
      <Review observation={observation} /> <AskAbout subject={{ type: 'observation', id, label: title }} />
    </>
  );
  return (
    <Page
      title={title}
      parent={{ to: '/observations', label: 'Observations' }}
      summary={summary}
      actions={actions}
      narrow
    >
      <PartOf observationId={id} />
      <Card>
        {body && <Markdown text={body} />}
        {body === null && <p className="muted">Its text may quote nodes that you cannot see.</p>}
        <EvidenceList evidence={evidence} />
        {evidence.length === 0 && <p className="muted">Its evidence is about objects that you cannot see.</p>}
      </Card>
      {observation.history.length > 1 && <History history={observation.history} />}
      <Card>
        <Facts
          facts={{
            Operator: can('manage-operators') ? (
              <Link to={`/operators/${operatorId}`}>{operator}</Link>
            ) : (
              operator
            ),
            'Recorded in': runId && <PageLink to={`/runs/${runId}`}>Run {runId}</PageLink>,
            'First seen': formatTime(observation.createdAt),
            'Last seen': observation.repeatCount > 0 && formatTime(observation.lastSeenAt),
            Recovered: observation.recoveredAt && formatTime(observation.recoveredAt),
            'Reviewed by': observation.reviewer,
            Reason: observation.reviewReason,
          }}
        />
      </Card>
    </Page>
  );
}

export default function ObservationPage(): ReactNode {
  const query = useApi('get-observation', { id: useId() });
  return <Loaded query={query}>{(observation) => <OpenObservation observation={observation} />}</Loaded>;
}
