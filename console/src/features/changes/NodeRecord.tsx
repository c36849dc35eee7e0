import type { ReactNode } from 'react';

import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { State } from '../../components/Badge';
import { Command, Exact, Output } from '../../components/Code';
import { Card, Facts } from '../../components/Page';
import { Loaded } from '../../components/states';
import { Time } from '../../components/Time';
import { inWords } from '../../lib/format';
import type { ChangeNode } from './changes';

type Recorded = ReplyOf<'get-change-node'>;

function checksOf(results: Recorded['preChecks']): ReactNode {
  if (results.length === 0) return null;
  return results.map(({ check, passed, reason, output }, index) => (
    <details key={index} open={!passed}>
      <summary>
        <State state={passed ? 'done' : 'failed'}>{passed ? 'Passed' : 'Failed'}</State>{' '}
        <Exact text={check} />
      </summary>
      {reason && <p className="plain">{reason}</p>}
      <Output value={output} />
    </details>
  ));
}

function entriesOf(sent: Recorded['sent']): ReactNode {
  if (sent.length === 0) return null;
  return sent.map(({ id, phase, state, command, result, sentAt }) => (
    <details key={id} open={state === 'failed' || state === 'sent'}>
      <summary>
        <State state={state === 'sent' ? 'running' : state}>
          {state === 'sent' ? 'Still running' : undefined}
        </State>{' '}
        {inWords(phase)}, <Time at={sentAt} />
      </summary>
      {result ? <Output value={result} /> : <Command text={command ?? ''} />}
    </details>
  ));
}

export function NodeRecord({ changeId, node }: { changeId: number; node: ChangeNode }): ReactNode {
  const query = useApi('get-change-node', { id: changeId, nodeId: node.id }, { live: ['changes', 'ledger'] });
  return (
    <Card title={`Record of ${node.name}`}>
      <Loaded query={query}>
        {({ preChecks, postChecks, sent, diff, leftover, alsoChanged }) => (
          <Facts
            facts={{
              'Pre-checks': checksOf(preChecks),
              Sent: entriesOf(sent) ?? 'Nothing',
              'Post-checks': checksOf(postChecks),
              Diff: diff === '' ? 'The configuration did not change.' : diff && <Output value={diff} />,
              'Also changed':
                alsoChanged &&
                (alsoChanged.length > 0 ? <Output value={alsoChanged.join('\n')} /> : 'Nothing'),
              'Left over': leftover && <Output value={leftover} />,
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}
