import './now.css';
import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useCan } from '../../api/session';
import { Card, Page } from '../../components/Page';
import { Empty, Loaded } from '../../components/states';
import { WaitingList } from '../approvals/WaitingList';
import { useWaiting } from '../approvals/waiting';
import { NewObservations } from '../operators/ObservationList';
import { UpgradeQuestions } from '../settings/UpgradeQuestions';
import { SetupReminder } from '../setup/progress';
import { Broken, useOverview } from './Broken';
import { Figures } from './Figures';
import { OperatorsAtWork } from './OperatorsAtWork';
import { WatchStatus } from './WatchStatus';

export default function NowPage(): ReactNode {
  const can = useCan();
  const overview = useOverview();
  const waiting = useWaiting();
  return (
    <Page title="Now">
      {can('administer') && <SetupReminder />}
      {can('administer') && <UpgradeQuestions />}
      <WatchStatus />
      <Figures overview={overview.data} waiting={waiting.data} />
      <div className="columns">
        <div className="stack">
          <Card title="Waiting for you" flush actions={<Link to="/inbox">Inbox</Link>}>
            <Loaded query={waiting}>
              {(items) => (
                <WaitingList
                  waiting={items}
                  most={5}
                  empty={<Empty icon={CircleCheck} title="Nothing waits for you" />}
                />
              )}
            </Loaded>
          </Card>
          <Card title="What is broken" flush actions={<Link to="/alarms">All alarms</Link>}>
            <Loaded query={overview}>{(status) => <Broken overview={status} />}</Loaded>
          </Card>
        </div>
        <div className="stack">
          <NewObservations title="What the operators found" />
          {can('manage-operators') && <OperatorsAtWork />}
        </div>
      </div>
    </Page>
  );
}
