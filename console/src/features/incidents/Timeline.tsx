import './timeline.css';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { State, toneOf } from '../../components/Badge';
import { Command } from '../../components/Code';
import { Markdown } from '../../components/Markdown';
import { Card } from '../../components/Page';
import { PageLink } from '../../components/PageLink';
import { Loaded } from '../../components/states';
import { download } from '../../lib/download';
import { formatTime, inWords } from '../../lib/format';
import type { IncidentProps } from './incidents';

type Entry = ReplyOf<'get-incident-timeline'>['entries'][number];

/** A model wrote the details of these. Any other detail is shown as plain text. */
const WRITTEN_BY_MODELS: Entry['kind'][] = ['diagnosis', 'proposal', 'check'];

function Step({ time, kind, state, title, detail, command, by, link }: Entry): ReactNode {
  return (
    <li className="stack tight" data-tone={state ? toneOf(state) : 'neutral'}>
      <div className="muted small">{[inWords(kind), formatTime(time), by].filter(Boolean).join(' · ')}</div>
      <div className="row">
        {link ? <PageLink to={link}>{title}</PageLink> : title} {state && <State state={state} />}
      </div>
      {command && <Command text={command} />}
      {detail &&
        (WRITTEN_BY_MODELS.includes(kind) ? <Markdown text={detail} /> : <p className="plain">{detail}</p>)}
    </li>
  );
}

export function Timeline({ incident: { id } }: IncidentProps): ReactNode {
  const query = useApi(
    'get-incident-timeline',
    { id },
    { live: ['incidents', 'alarms', 'approvals', 'observations', 'ledger', 'runs', 'changes'] },
  );
  const exportIt = async (): Promise<void> =>
    download(`incident-${id}.md`, 'text/markdown', (await api.call('export-incident', { id })).markdown);
  const button = (
    <ActionButton icon={Download} action={exportIt}>
      Post-mortem draft
    </ActionButton>
  );
  return (
    <Card title="Timeline" actions={button}>
      <Loaded query={query}>
        {({ entries }) => (
          <ol className="story">
            {entries.map((entry) => (
              <Step key={`${entry.time} ${entry.kind} ${entry.title} ${entry.link}`} {...entry} />
            ))}
          </ol>
        )}
      </Loaded>
    </Card>
  );
}
