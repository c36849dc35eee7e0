import { Download, FileClock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { filteredPath, useList } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { State } from '../../components/Badge';
import { Exact } from '../../components/Code';
import { Filter } from '../../components/filters';
import { Card } from '../../components/Page';
import { PageLink } from '../../components/PageLink';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { useParam } from '../../lib/url';
import './audit.css';
import { SearchFilter } from '../../components/SearchFilter';

type Entry = ItemOf<'list-audit'>;

const CLASSES: NonNullable<Entry['class']>[] = ['read-only', 'note', 'write', 'dangerous'];
const OBJECTS_NAMED = 3;

/** Where numbers have a decimal comma, Excel splits a CSV file at semicolons. */
const SEPARATOR = (1.5).toLocaleString(navigator.language).includes(',') ? 'semicolon' : 'comma';

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: 'short', timeStyle: 'medium' });

function Targets({ node, objectIds }: Entry): ReactNode {
  if (objectIds.length === 1) return <Link to={`/objects/${objectIds[0]}`}>{node}</Link>;
  return (
    <span title={node ?? ''}>{objectIds.length > OBJECTS_NAMED ? `${objectIds.length} objects` : node}</span>
  );
}

/**
 * The fields of the request that the names and the changes do not cover. The audit log stores a free-text field as
 * "…", so only the field's name is worth showing.
 */
function describe({ details, subject, changes }: Entry): string {
  const isCovered = (name: string, value: unknown): boolean =>
    (subject !== null && (value === subject || /^id$|Id$/.test(name))) ||
    (changes ?? []).some(({ field }) => field.split('.')[0] === name);
  return Object.entries(details ?? {})
    .filter(([name, value]) => !isCovered(name, value))
    .map(([name, value]) => (value === '…' ? name : `${name}=${JSON.stringify(value)}`))
    .join(', ');
}

function Changes({ changes }: Entry): ReactNode {
  return (
    changes && (
      <ul className="field-changes small">
        {changes.map(({ field, before, after }) => (
          <li key={field}>
            <span className="muted">{field}:</span> {before !== null && <del>{before}</del>}
            {before !== null && after !== null && ' → '}
            {after !== null && <ins>{after}</ins>}
          </li>
        ))}
      </ul>
    )
  );
}

function What(entry: Entry): ReactNode {
  const { operation, subject, node, runId, command, approvalId, approval, approver } = entry;
  return (
    <>
      <strong>{operation}</strong> {subject !== node && subject}{' '}
      {node && (
        <>
          on <Targets {...entry} />
        </>
      )}{' '}
      {runId && (
        <>
          in <PageLink to={`/runs/${runId}`}>run {runId}</PageLink>
        </>
      )}
      <p className="muted small">{command ? <Exact text={command} /> : describe(entry)}</p>
      <Changes {...entry} />
      {approvalId && (
        <p className="small">
          <PageLink to={`/approvals/${approvalId}`}>Approval {approvalId}</PageLink>: {approval}{' '}
          {approver && `by ${approver}`}
        </p>
      )}
    </>
  );
}

const COLUMNS: Column<Entry>[] = [
  {
    title: 'Time',
    cell: ({ time }) => (
      <time className="muted" dateTime={time}>
        {clock.format(new Date(time))}
      </time>
    ),
  },
  { title: 'User', cell: ({ user }) => user },
  { title: 'What', kind: 'main', cell: (entry) => <What {...entry} /> },
  { title: 'Class', cell: (entry) => entry.class && <State state={entry.class} /> },
  { title: 'Result', cell: ({ result }) => <State state={result} /> },
];

/** A time that is kept in the address and typed in the browser's time zone, with the field that sets it. */
function useTimeParam(name: string, label: string): [string | null, ReactNode] {
  const [text, setText] = useParam(name);
  const field = (
    <label className="filter">
      <span>{label}</span>
      <input
        type="datetime-local"
        max="9999-12-31T23:59"
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
    </label>
  );
  return [new Date(text).toJSON(), field];
}

/** What was done to one object, or to anything. `children` are further filters. */
export function AuditLog({
  objectId,
  children,
}: {
  objectId: number | undefined;
  children?: ReactNode;
}): ReactNode {
  const [user, setUser] = useParam('user');
  const [commandClass, setClass] = useParam('class');
  const [from, fromField] = useTimeParam('from', 'From');
  const [to, toField] = useTimeParam('to', 'Before');
  const filter = { objectId, user, class: commandClass, from, to };
  const entries = useList('list-audit', filter, {
    live: ['runs', 'approvals', 'ledger', 'objects', 'settings'],
  });
  return (
    <>
      <div className="row filters">
        <SearchFilter label="User" placeholder="Whole name" value={user} onChange={setUser} />
        <Filter label="Class" options={CLASSES} value={commandClass} onChange={setClass} />
        {fromField}
        {toField}
        {children}
        <a
          className="button export"
          download
          href={filteredPath('export-audit', { ...filter, separator: SEPARATOR })}
        >
          <Download /> Export CSV
        </a>
      </div>
      <Card flush>
        <Paged list={entries} empty={<Empty icon={FileClock} title="No entry matches" />}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
    </>
  );
}
