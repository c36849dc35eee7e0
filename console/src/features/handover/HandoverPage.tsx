import { CalendarClock } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import type { ReplyOf } from '../../api/types';
import { State } from '../../components/Badge';
import { LinkButton } from '../../components/Button';
import { DialogButton } from '../../components/DialogButton';
import { Filter } from '../../components/filters';
import { Card, Facts, Page } from '../../components/Page';
import { PageLink } from '../../components/PageLink';
import { Loaded } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import { counted, formatMoney, formatSeconds } from '../../lib/format';
import { useParam } from '../../lib/url';
import { ScheduleDialog } from './ScheduleDialog';

type Handover = ReplyOf<'get-handover'>;

const PERIODS = [
  { value: '-24h', label: 'Last 24 hours' },
  { value: '-3d', label: 'Last 3 days' },
  { value: '-7d', label: 'Last 7 days' },
  { value: '-30d', label: 'Last 30 days' },
];

function Section({ title, items, more }: { title: string } & Handover['open']): ReactNode {
  return (
    <Card title={title} flush>
      {more && <p className="padded muted">Older ones are left out.</p>}
      {items.length === 0 ? (
        <p className="padded muted">Nothing.</p>
      ) : (
        <ul className="rows">
          {items.map((item) => (
            <Row
              key={`${item.link} ${item.time}`}
              lead={<State state={item.state} />}
              detail={item.detail}
              end={<Time at={item.time} />}
            >
              {item.link ? <PageLink to={item.link}>{item.title}</PageLink> : item.title}
            </Row>
          ))}
        </ul>
      )}
    </Card>
  );
}

function Figures({ cost, figures }: Handover): ReactNode {
  const share = ({ count, of }: { count: number; of: number }): string =>
    of > 0 ? `${count} of ${of}` : 'None yet';
  const time = (seconds: number | null): string => (seconds === null ? 'None yet' : formatSeconds(seconds));
  const unpriced = cost.unpricedTokens > 0 ? '. Some models have no price, so the real cost is higher.' : '';
  return (
    <Card title="Cost and results" actions={<LinkButton to="/agents/usage">Usage</LinkButton>}>
      <Facts
        facts={{
          Cost: `${formatMoney(cost.amount, cost.currency)} for ${counted(cost.tokens, 'token')}${unpriced}`,
          'Proposals accepted': share(figures.proposalsAccepted),
          'Fixes verified': share(figures.fixesVerified),
          'Median time to diagnosis': time(figures.secondsToDiagnosis),
          'Median time to repair': time(figures.secondsToRepair),
        }}
      />
    </Card>
  );
}

export default function HandoverPage(): ReactNode {
  const [since, setSince] = useParam('since');
  const query = useApi(
    'get-handover',
    { since },
    { live: ['incidents', 'approvals', 'questions', 'playbooks'] },
  );
  const schedule = useCan()('use-assistant') && (
    <DialogButton
      icon={CalendarClock}
      dialog={(close) => <ScheduleDialog since={since || '-12h'} onClose={close} />}
    >
      Send it every day
    </DialogButton>
  );
  return (
    <Page title="Handover" actions={schedule}>
      <div className="row">
        <Filter label="Period" any="Last 12 hours" options={PERIODS} value={since} onChange={setSince} />
      </div>
      <Loaded query={query}>
        {(report) => (
          <div className="columns">
            <div className="stack">
              <Section title="Waiting for you" {...report.waiting} />
              <Section title="Still open" {...report.open} />
              <Figures {...report} />
            </div>
            <div className="stack">
              <Section title="What broke" {...report.broke} />
              <Section title="What was changed" {...report.changed} />
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
