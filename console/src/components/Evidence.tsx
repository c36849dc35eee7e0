import { Bell, ChartLine, ScrollText, SquareTerminal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { useApi } from '../api/queries';
import type { Evidence, Run } from '../api/types';
import { State } from './Badge';
import { Output } from './Code';
import { Dialog } from './Dialog';
import { PageLink } from './PageLink';
import { Loaded, Notice } from './states';

function CitedCall({ item }: { item: Evidence }): ReactNode {
  const [open, setOpen] = useState(false);
  const call = useApi('get-call', { id: item.id }, { enabled: open });
  return (
    <>
      <SquareTerminal />
      <button type="button" className="as-link" onClick={() => setOpen(true)}>
        <code>{item.summary}</code>
      </button>
      {open && (
        <Dialog title={item.summary} wide onClose={() => setOpen(false)}>
          <Loaded query={call}>
            {({ status, runId, output }) => (
              <>
                <div className="row">
                  <State state={status} />
                  <PageLink to={`/runs/${runId}`} onClick={() => setOpen(false)}>
                    Call {item.id} of run {runId}
                  </PageLink>
                </div>
                <Output value={output} />
              </>
            )}
          </Loaded>
        </Dialog>
      )}
    </>
  );
}

function Cited({ item }: { item: Evidence }): ReactNode {
  if (item.type === 'call') return <CitedCall item={item} />;
  if (item.type === 'alarm') {
    return (
      <>
        <Bell /> <Link to={`/alarms/${item.id}`}>Alarm: {item.summary}</Link>
      </>
    );
  }
  if (item.type === 'metric') {
    return (
      <>
        <ChartLine /> <Link to={`/data/${item.id}`}>Metric: {item.summary}</Link>
      </>
    );
  }
  const [objectId] = item.objectIds;
  const text = `Event ${item.id}: ${item.summary}`;
  return (
    <>
      <ScrollText /> {objectId ? <Link to={`/objects/${objectId}`}>{text}</Link> : text}
    </>
  );
}

/** The evidence for a finding. Clicking a call opens its whole output. */
export function EvidenceList({ evidence }: { evidence: Evidence[] }): ReactNode {
  if (evidence.length === 0) return null;
  return (
    <div>
      <strong>Evidence</strong>
      <ul className="evidence">
        {evidence.map((item) => (
          <li key={`${item.type}:${item.id}`}>
            <Cited item={item} />
          </li>
        ))}
      </ul>
    </div>
  );
}

export function UnknownNotice({
  assessment,
  remark,
}: Pick<Run, 'assessment'> & Partial<Pick<Run, 'remark'>>): ReactNode {
  if (remark === 'briefing-only')
    return (
      <Notice tone="info">It answered from Nocturne's summary of alarms and events, and read no node.</Notice>
    );
  return (
    assessment === 'unknown' && (
      <Notice tone="warn">
        <strong>Unknown.</strong> The run cited no evidence, so nothing supports its explanation.
      </Notice>
    )
  );
}
