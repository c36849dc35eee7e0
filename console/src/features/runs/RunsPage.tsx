import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { useList } from '../../api/queries';
import type { Run } from '../../api/types';
import { Filter } from '../../components/filters';
import { Card, Page } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { useParam } from '../../lib/url';
import { RunTable } from './RunTable';

const KINDS: Run['kind'][] = ['task', 'operator', 'chat', 'mcp', 'playbook'];
const STATES: Run['state'][] = ['queued', 'running', 'waiting', 'completed', 'failed', 'cancelled'];

export default function RunsPage(): ReactNode {
  const [kind, setKind] = useParam('kind');
  const [state, setState] = useParam('state');
  const runs = useList('list-runs', { kind, state });
  const filters = (
    <>
      <Filter label="Kind" value={kind} onChange={setKind} options={KINDS} />
      <Filter label="State" value={state} onChange={setState} options={STATES} />
    </>
  );
  const empty = (
    <Empty icon={History} title={kind || state ? 'No run matches' : 'No runs yet'}>
      Each iteration of a task or an operator, and each turn of a chat, is a run with a transcript.
    </Empty>
  );
  return (
    <Page title="Runs" actions={filters}>
      <Card flush>
        <Paged list={runs} empty={empty}>
          {(items) => <RunTable runs={items} />}
        </Paged>
      </Card>
    </Page>
  );
}
