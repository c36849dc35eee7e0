import { Pencil, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useApi, useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { Command } from '../../components/Code';
import { DialogButton } from '../../components/DialogButton';
import { Card, Facts, Page } from '../../components/Page';
import { Loaded, Notice } from '../../components/states';
import { Time } from '../../components/Time';
import { formatSeconds } from '../../lib/format';
import { useId } from '../../lib/url';
import { Chart } from './Chart';
import { MetricDialog, ORIGINS } from './MetricDialog';
import { FOLLOW_SAMPLES, formatValue, type Metric, MetricState, usePeriod } from './metrics';
import { Thresholds } from './Thresholds';

function Actions({ metric, home }: { metric: Metric; home: string }): ReactNode {
  const navigate = useNavigate();
  return (
    <>
      <DialogButton
        icon={Pencil}
        dialog={(close) => <MetricDialog nodeId={metric.nodeId} metric={metric} onClose={close} />}
      >
        Edit
      </DialogButton>
      <ActionButton
        icon={Trash2}
        action={() => api.call('delete-metric', { id: metric.id }).then(() => navigate(home))}
        confirm={{
          title: `Delete ${metric.name}?`,
          text: 'Its history and thresholds are deleted too.',
          verb: 'Delete',
        }}
      >
        Delete
      </ActionButton>
    </>
  );
}

function Detection({ metric: { detectAnomalies, profile } }: { metric: Metric }): ReactNode {
  if (!detectAnomalies) return 'Off';
  if (!profile) return 'Waiting for 1,000 samples';
  return (
    <>
      Profile built <Time at={profile.builtAt} />, with{' '}
      {profile.chosenBy === 'model' ? "a model's" : 'default'} settings
    </>
  );
}

function MetricView({ metric }: { metric: Metric }): ReactNode {
  const { id, nodeId, value, sampledAt, failingSince, problem } = metric;
  const { period, picker } = usePeriod();
  const thresholds = useList('get-thresholds', { metricId: id });
  const editable = useApi('get-object', { object: nodeId }).data?.rights.control ?? false;
  const home = `/objects/${nodeId}/metrics`;
  const since = failingSince ?? metric.anomalousSince;
  return (
    <Page
      title={metric.name}
      parent={{ to: home, label: metric.node }}
      summary={
        <>
          <MetricState metric={metric} />
          {value !== null && <strong>{formatValue(value, metric.unit)}</strong>}
          {sampledAt && <Time at={sampledAt} />}
        </>
      }
      actions={editable && <Actions metric={metric} home={home} />}
    >
      {since && (
        <Notice tone={failingSince ? 'bad' : 'warn'}>
          {failingSince ? 'Collection began to fail' : 'It became anomalous'} <Time at={since} />: {problem}
        </Notice>
      )}
      <Card title="History" actions={picker}>
        <Chart
          metricId={id}
          period={period}
          limits={thresholds.data?.map((threshold) => threshold.value)}
          alone
        />
      </Card>
      <div className="columns">
        <Thresholds metric={metric} list={thresholds} editable={editable} />
        <Card title="Collection">
          <Facts
            facts={{
              Origin: ORIGINS[metric.origin],
              OID: metric.oid,
              Command: metric.command && <Command text={metric.command} />,
              Script: metric.script,
              Pattern: metric.pattern && <code>{metric.pattern}</code>,
              Stored: metric.counter && 'Its increase per second',
              'Multiplied by': metric.scale !== 1 && metric.scale,
              Every: formatSeconds(metric.intervalSeconds),
              Anomalies: <Detection metric={metric} />,
            }}
          />
        </Card>
      </div>
    </Page>
  );
}

export default function MetricPage(): ReactNode {
  const query = useApi('get-metric-details', { id: useId() }, FOLLOW_SAMPLES);
  return <Loaded query={query}>{(metric) => <MetricView metric={metric} />}</Loaded>;
}
