import { type ReactNode, useEffect, useState } from 'react';
import { api } from '../../api/http';
import { useAction } from '../../api/queries';
import type { ItemOf, ReplyOf } from '../../api/types';
import { Badge, type Tone } from '../../components/Badge';
import { Button } from '../../components/Button';
import { Dialog } from '../../components/Dialog';
import { CheckField } from '../../components/fields';
import { LongTable } from '../../components/LongTable';
import { Loading, Notice } from '../../components/states';
import type { Column } from '../../components/Table';
import { counted, formatCount, inWords } from '../../lib/format';
import type { Source } from './SourceDialog';

type Report = ReplyOf<'sync-source'>;
type Line = { action: Report['changes'][number]['action'] | 'held'; node: string; details: string[] };

const TONES: Record<Line['action'], Tone> = {
  held: 'warn',
  create: 'good',
  restore: 'good',
  update: 'info',
  archive: 'neutral',
};

const COLUMNS: Column<Line>[] = [
  { title: 'Action', cell: ({ action }) => <Badge tone={TONES[action]}>{inWords(action)}</Badge> },
  {
    title: 'Node',
    kind: 'main',
    cell: ({ node, details }) => (
      <>
        <strong>{node}</strong> <small>{details.join(' · ')}</small>
      </>
    ),
  },
];

export function countsOf(sync: NonNullable<ItemOf<'list-all-sources'>['lastSync']>): string {
  const { listed, created, updated, archived, restored, linksAdded, linksRemoved } = sync;
  const changes = [
    ...Object.entries({ new: created, updated, archived, restored }).map(
      ([what, count]) => count && `${formatCount(count)} ${what}`,
    ),
    linksAdded && `${counted(linksAdded, 'link')} added`,
    linksRemoved && `${counted(linksRemoved, 'link')} removed`,
  ];
  return `${counted(listed, 'node')} listed: ${changes.filter(Boolean).join(', ') || 'no changes'}`;
}

function Findings({ report }: { report: Report }): ReactNode {
  const { outcome, problems, notes, held, changes } = report;
  if (outcome === 'failed') return <Notice tone="bad">Nothing was changed. {problems[0]}</Notice>;
  const lines = [...held.map((node): Line => ({ action: 'held', node, details: [] })), ...changes];
  return (
    <>
      <p>{countsOf(report)}</p>
      {outcome === 'partial' && (
        <Notice tone="warn">Part of the source could not be read: {problems.join('; ')}</Notice>
      )}
      {notes.map(({ text, count, examples }) => (
        <p key={text} className="muted small">
          {text} ({formatCount(count)}: {examples.join(', ')}
          {count > examples.length && ', …'})
        </p>
      ))}
      {lines.length > 0 && (
        <LongTable items={lines} columns={COLUMNS} keyOf={({ action, node }) => `${action} ${node}`} />
      )}
    </>
  );
}

/** Opens with a preview, and then shows what the sync did. */
export function SyncDialog({ source, onClose }: { source: Source; onClose(): void }): ReactNode {
  const [adopt, setAdopt] = useState(false);
  const {
    mutate,
    data: report,
    variables,
    error,
    isPending,
  } = useAction((options: { dryRun: boolean; adopt: boolean; confirm?: string }) =>
    api.call('sync-source', { ...options, source: source.id }),
  );
  useEffect(() => mutate({ dryRun: true, adopt }), [mutate, adopt]);
  const isPreview = variables?.dryRun ?? true;
  const confirm = report?.confirmation;
  return (
    <Dialog title={isPreview ? `Preview of ${source.name}` : `Sync of ${source.name}`} wide onClose={onClose}>
      <div className="stack">
        <CheckField
          label="Take over nodes of the same name that no source owns"
          name="adopt"
          value={adopt}
          onChange={setAdopt}
        />
        {isPending && <Loading />}
        {error && <Notice tone="bad">{error.message}</Notice>}
        {report && <Findings report={report} />}
        {confirm && (
          <Notice tone="warn">
            A change is held if it redirects a stored login, moves a node or removes what may still exist.
          </Notice>
        )}
        <div className="row form-buttons">
          {isPreview && report && report.outcome !== 'failed' && (
            <Button variant="primary" onClick={() => mutate({ dryRun: false, adopt })}>
              Sync now
            </Button>
          )}
          {confirm && (
            <Button variant="danger" onClick={() => mutate({ dryRun: false, adopt, confirm })}>
              Sync with {counted(report.heldCount, 'held change')}
            </Button>
          )}
          <Button onClick={onClose}>Close</Button>
        </div>
      </div>
    </Dialog>
  );
}
