import { Pause, Pencil, Play, RotateCcw, Trash2, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { AskAbout } from '../../components/assistant';
import { LinkButton } from '../../components/Button';
import { Output } from '../../components/Code';
import { Card, Facts, Page } from '../../components/Page';
import { Loaded, Notice } from '../../components/states';
import { counted, formatSeconds } from '../../lib/format';
import { useId } from '../../lib/url';
import { AttachmentsCard } from '../knowledge/Attachments';
import { KilledNotice } from './KillSwitch';
import { NewObservations } from './ObservationList';
import { Budget, NextLook, OPERATORS, type Operator, OperatorState } from './parts';
import { Timeline } from './Timeline';

function Actions({ operator: { id, name, enabled, state } }: { operator: Operator }): ReactNode {
  const navigate = useNavigate();
  const reset = {
    title: `Reset ${name}?`,
    text: 'It forgets its memento, focus and watch list. Its observations stay.',
    verb: 'Reset',
  };
  const remove = {
    title: `Delete ${name}?`,
    text: 'Its observations and its log of iterations are deleted too.',
    verb: 'Delete',
  };
  return (
    <>
      <AskAbout subject={{ type: 'operator', id, label: name }} />
      {state === 'waiting' && (
        <ActionButton icon={Zap} action={() => api.call('run-operator', { id })}>
          Run now
        </ActionButton>
      )}
      <ActionButton
        icon={enabled ? Pause : Play}
        variant={enabled ? undefined : 'primary'}
        action={() => api.call('edit-operator', { id, enabled: !enabled })}
      >
        {enabled ? 'Disable' : 'Enable'}
      </ActionButton>
      <LinkButton icon={Pencil} to={`/operators/${id}/edit`}>
        Edit
      </LinkButton>
      <ActionButton icon={RotateCcw} confirm={reset} action={() => api.call('reset-operator', { id })}>
        Reset
      </ActionButton>
      <ActionButton
        icon={Trash2}
        aria-label="Delete"
        confirm={remove}
        action={() => api.call('delete-operator', { id }).then(() => navigate(OPERATORS.to))}
      />
    </>
  );
}

function Mind({ operator }: { operator: Operator }): ReactNode {
  const { currentFocus, watchList, memento, minInterval, maxInterval } = operator;
  const watched = (
    <ul className="watch-list">
      {[...new Set(watchList)].map((item) => (
        <li key={item}>{item}</li>
      ))}
    </ul>
  );
  return (
    <Card title="Its current focus and notes">
      <Facts
        facts={{
          Focus: currentFocus ?? <span className="muted">None</span>,
          'Watch list': watchList.length > 0 ? watched : <span className="muted">Empty</span>,
          Container: operator.container,
          Scope: operator.scopeFilter && <span className="plain">{operator.scopeFilter}</span>,
          Pace: `Every ${formatSeconds(minInterval)} to ${formatSeconds(maxInterval)}${operator.onlyIfChanged ? ', if something has changed' : ''}`,
          'Model slot': operator.modelSlot,
          'Tokens today': <Budget operator={operator} />,
          Memento: memento !== null && <Output value={memento} />,
        }}
      />
    </Card>
  );
}

function OpenOperator({ operator }: { operator: Operator }): ReactNode {
  const { id, name, description, consecutiveFailures, inOutage } = operator;
  const summary = (
    <>
      <OperatorState operator={operator} /> <NextLook operator={operator} />{' '}
      {description && <span>· {description}</span>}
    </>
  );
  return (
    <Page title={name} parent={OPERATORS} summary={summary} actions={<Actions operator={operator} />}>
      <KilledNotice operators={[operator]} />
      {inOutage && <Notice tone="bad">It cannot reach its provider, and keeps trying.</Notice>}
      {consecutiveFailures > 0 && (
        <Notice tone="bad">
          {counted(consecutiveFailures, 'failure')} in a row. {operator.lastExplanation}
        </Notice>
      )}
      <div className="columns">
        <Mind operator={operator} />
        <NewObservations title="New observations" operatorId={id} />
      </div>
      <AttachmentsCard kind="operator" id={id} />
      <Timeline operatorId={id} />
    </Page>
  );
}

export default function OperatorPage(): ReactNode {
  const query = useApi('get-operator', { id: useId() }, { live: ['operators', 'settings'] });
  return <Loaded query={query}>{(operator) => <OpenOperator operator={operator} />}</Loaded>;
}
