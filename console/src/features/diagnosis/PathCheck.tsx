import { Route, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useCan } from '../../api/session';
import { Badge, type Tone } from '../../components/Badge';
import { Button } from '../../components/Button';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';
import { Card } from '../../components/Page';
import { Notice } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { inWords } from '../../lib/format';
import type { Hop, PathReport } from './path-on-map';

type Direction = PathReport['forward'];

const TONES: Record<Direction['outcome'], Tone> = {
  reaches: 'good',
  blocked: 'bad',
  'partly blocked': 'severe',
  unknown: 'warn',
};

const COLUMNS: Column<Hop>[] = [
  { title: 'Hop', kind: 'number', cell: ({ distance }) => distance },
  { title: 'Node', cell: ({ nodeId, node }) => <Link to={`/objects/${nodeId}`}>{node}</Link> },
  { title: 'Route', minor: true, cell: ({ route }) => route },
  { title: 'Out', cell: ({ out, next }) => [out, next].filter(Boolean).join(' to ') },
  { title: 'MTU', kind: 'number', minor: true, cell: ({ mtu }) => mtu },
  {
    title: 'Notes',
    kind: 'main',
    cell: ({ problem, unknown, filter, drops }) =>
      problem ?? [unknown, filter && `Filter: ${filter}`, drops].filter(Boolean).join('. '),
  },
];

export function CheckPathButton({ onChecked }: { onChecked(report: PathReport): void }): ReactNode {
  const can = useCan();
  const form = useForm({ from: '', to: '', port: '' });
  const { from, to, port } = form.values;
  const check = (): Promise<void> =>
    api.call('check-path', { from, to, port: port ? Number(port) : undefined }).then(onChecked);
  const dialog = (close: () => void): ReactNode => (
    <FormDialog title="Check a path" submit="Check" onSubmit={check} onClose={close}>
      <TextField label="From" hint="A node" required {...form.field('from')} />
      <TextField label="To" hint="A node or an IP address" required {...form.field('to')} />
      <TextField
        label="Port"
        hint="Without a port, a ping is followed"
        type="number"
        {...form.field('port')}
      />
    </FormDialog>
  );
  return (
    can('use-assistant') && (
      <DialogButton icon={Route} dialog={dialog}>
        Check a path
      </DialogButton>
    )
  );
}

function Hops({ title, direction }: { title: string; direction: Direction }): ReactNode {
  const { outcome, summary, hops } = direction;
  return (
    <Card title={title} actions={<Badge tone={TONES[outcome]}>{inWords(outcome)}</Badge>} flush>
      {hops.length > 0 ? (
        <Table items={hops} columns={COLUMNS} keyOf={(hop) => hops.indexOf(hop)} />
      ) : (
        <p className="padded muted">{summary}</p>
      )}
    </Card>
  );
}

export function PathHops({ report, onClear }: { report: PathReport; onClear(): void }): ReactNode {
  const { forward, back, stale, unseen } = report;
  return (
    <>
      {stale.length > 0 && <Notice tone="warn">Older snapshots were used for {stale.join(', ')}.</Notice>}
      {unseen.length > 0 && <Notice tone="warn">There is no snapshot of {unseen.join(', ')}.</Notice>}
      <Hops title="Request" direction={forward} />
      <Hops title="Reply" direction={back} />
      <div className="row">
        <Button icon={X} onClick={onClear}>
          Clear the path
        </Button>
      </div>
    </>
  );
}
