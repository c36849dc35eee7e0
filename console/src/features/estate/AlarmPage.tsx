import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { AskAbout } from '../../components/assistant';
import { State } from '../../components/Badge';
import { Output } from '../../components/Code';
import { CommentForm } from '../../components/CommentForm';
import { Markdown } from '../../components/Markdown';
import { Card, Facts, Page } from '../../components/Page';
import { PageLink } from '../../components/PageLink';
import { Loaded } from '../../components/states';
import { Time } from '../../components/Time';
import { useId } from '../../lib/url';
import { PartOf } from '../incidents/PartOf';
import { Acknowledge, AlarmState } from './alarms';
import { EventList } from './EventsTab';
import { ObjectLink } from './objects';

interface Props {
  alarm: ReplyOf<'get-alarm-details'>;
}

function Actions({ alarm }: Props): ReactNode {
  const active = alarm.state === 'outstanding' || alarm.state === 'acknowledged';
  const text =
    'This is for an alarm that is false or no longer matters. If its source raises it again, that is a new alarm.';
  return (
    <>
      <AskAbout subject={{ type: 'alarm', id: alarm.id, label: alarm.message }} />
      <Acknowledge alarm={alarm} />
      {alarm.mayHandle && active && (
        <ActionButton action={() => api.call('resolve-alarm', { id: alarm.id })}>Resolve</ActionButton>
      )}
      {alarm.mayHandle && alarm.state !== 'terminated' && (
        <ActionButton
          variant="danger"
          action={() => api.call('terminate-alarm', { id: alarm.id })}
          confirm={{ title: 'Terminate this alarm?', text, verb: 'Terminate' }}
        >
          Terminate
        </ActionButton>
      )}
    </>
  );
}

function Comments({ alarm }: Props): ReactNode {
  return (
    <Card title="Comments">
      {alarm.comments.map(({ id, author, runId, text, createdAt }) => (
        <article key={id}>
          <p className="muted small">
            {runId ? (
              <PageLink to={`/runs/${runId}`}>The assistant, for {author}</PageLink>
            ) : (
              (author ?? 'A deleted user')
            )}{' '}
            · <Time at={createdAt} />
          </p>
          {runId ? <Markdown text={text} /> : <p className="plain">{text}</p>}
        </article>
      ))}
      <CommentForm send={(text) => api.call('add-alarm-comment', { id: alarm.id, text })} />
    </Card>
  );
}

function AlarmView({ alarm }: Props): ReactNode {
  const summary = (
    <>
      <State state={alarm.severity} /> <AlarmState alarm={alarm} />{' '}
      {alarm.handledBy && `by ${alarm.handledBy}`}
    </>
  );
  return (
    <Page
      title={`Alarm ${alarm.id}`}
      parent={{ to: '/alarms', label: 'Alarms' }}
      summary={summary}
      actions={<Actions alarm={alarm} />}
    >
      <PartOf alarmId={alarm.id} />
      <div className="columns">
        <Card>
          <strong className="plain">{alarm.message}</strong>
          <Facts
            facts={{
              Object: alarm.objectId ? <ObjectLink {...alarm} /> : 'It matches none',
              Source:
                typeof alarm.details.observationId === 'number' ? (
                  <Link to={`/observations/${alarm.details.observationId}`}>
                    Observation {alarm.details.observationId}
                  </Link>
                ) : (
                  alarm.source
                ),
              Raised: <Time at={alarm.createdAt} />,
              'Last seen': <Time at={alarm.lastSeenAt} />,
              Repeats: alarm.repeatCount,
              Key: <code className="plain">{alarm.key}</code>,
            }}
          />
          {Object.keys(alarm.details).length > 0 && <Output value={alarm.details} />}
        </Card>
        <Comments alarm={alarm} />
      </div>
      <Card title="History" flush>
        <EventList filter={{ alarmId: alarm.id }} />
      </Card>
    </Page>
  );
}

export default function AlarmPage(): ReactNode {
  const query = useApi('get-alarm-details', { id: useId() });
  return <Loaded query={query}>{(alarm) => <AlarmView alarm={alarm} />}</Loaded>;
}
