import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { useApi } from '../api/queries';
import type { Call } from '../api/types';
import { counted, formatMs } from '../lib/format';
import { State } from './Badge';
import { Button } from './Button';
import { Exact, Output } from './Code';
import { CopyButton } from './CopyButton';
import { PageLink } from './PageLink';
import { Loaded, Notice } from './states';
import { Time } from './Time';

const WENT_WRONG: Call['status'][] = ['failed', 'error', 'blocked', 'rejected', 'expired', 'unknown'];

type Shown = Pick<Call, 'id' | 'name' | 'arguments' | 'status' | 'result'> & Partial<Call>;

/** The arguments on one line: `web-1 $ uptime` for a command. */
export function gistOf(args: Call['arguments']): string {
  if (typeof args.command === 'string') return `${args.node ?? ''} $ ${args.command}`.trim();
  return Object.entries(args)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join(', ');
}

function WholeOutput({ callId }: { callId: number }): ReactNode {
  return (
    <Loaded query={useApi('get-call', { id: callId })}>{({ output }) => <Output value={output} />}</Loaded>
  );
}

function Status({ call }: { call: Shown }): ReactNode {
  if (call.recorded) return <State state="simulated">Not repeated</State>;
  if (call.status === 'unknown') return <State state="unknown">Outcome unknown</State>;
  if (call.status !== 'open') return <State state={call.status} />;
  if (call.running) return <State state="running">Still running</State>;
  return call.approvalId ? <State state="pending" /> : <State state="running" />;
}

function Details({ call }: { call: Shown }): ReactNode {
  const [whole, setWhole] = useState(false);
  const { command } = call.arguments;
  return (
    <div className="call-body stack tight">
      {call.suspect && <Notice tone="warn">{call.suspect}</Notice>}
      {call.settledLater && (
        <Notice tone="info">Its outcome is now known. Below is what the model was told at the time.</Notice>
      )}
      {Object.keys(call.arguments).length > 0 && (
        <dl className="facts small">
          {Object.entries(call.arguments).map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <Exact text={typeof value === 'string' ? value : JSON.stringify(value)} />
              </dd>
            </div>
          ))}
        </dl>
      )}
      {call.running && (
        <>
          <p className="muted">
            Sent to {call.running.nodeName} <Time at={call.running.sentAt} />. It runs until it ends or is
            cancelled.
          </p>
          {call.running.output && <Output value={call.running.output} />}
        </>
      )}
      {whole ? <WholeOutput callId={call.id} /> : call.result !== null && <Output value={call.result} />}
      {call.outputLength && (
        <div>
          <Button onClick={() => setWhole(!whole)}>
            {whole
              ? 'Show what the model saw'
              : `Show the whole output (${counted(call.outputLength, 'character')})`}
          </Button>
        </div>
      )}
      <div className="row">
        {typeof command === 'string' && <CopyButton named label="Copy command" text={() => command} />}
        {call.result !== null && <CopyButton named label="Copy output" text={() => call.result ?? ''} />}
      </div>
      {call.childRunId && (
        <PageLink to={`/runs/${call.childRunId}`}>Delegated to run {call.childRunId}</PageLink>
      )}
      {call.approvalId && (
        <PageLink to={`/approvals/${call.approvalId}`}>Approval {call.approvalId}</PageLink>
      )}
    </div>
  );
}

/** One function call, folded to a line unless it went wrong or is taking long. */
export function CallRow({ call }: { call: Shown }): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? (WENT_WRONG.includes(call.status) || Boolean(call.running));
  return (
    <details
      className="call"
      data-item
      open={open}
      onToggle={({ currentTarget }) => currentTarget.open !== open && setChosen(!open)}
    >
      <summary>
        <span className="call-name">{call.name}</span>
        <code className="call-gist clip">{gistOf(call.arguments).slice(0, 300)}</code>
        {(call.class === 'write' || call.class === 'dangerous') && <State state={call.class} />}
        {call.name === 'show-on-map' && call.result?.startsWith('/map?') && (
          <Link to={call.result}>Open the map</Link>
        )}
        {call.suspect && <State state="unknown">Suspect text</State>}
        <Status call={call} />
        {call.status !== 'open' && !call.recorded && call.durationMs !== undefined && (
          <small>{formatMs(call.durationMs)}</small>
        )}
      </summary>
      {open && <Details call={call} />}
    </details>
  );
}
