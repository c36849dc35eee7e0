import { Braces, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useList } from '../../api/queries';
import { LinkButton } from '../../components/Button';
import { Card, Page } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { type Script, ScriptTabs } from './parts';

type Summary = Omit<Script, 'source'>;

const COLUMNS: Column<Summary>[] = [
  {
    title: 'Script',
    kind: 'main',
    cell: ({ name, description }) => (
      <>
        <Link className="item-link" to={`/scripts/library/${name}`}>
          {name}
        </Link>
        <small className="clamp">{description}</small>
      </>
    ),
  },
  { title: 'Saved by', minor: true, cell: ({ savedBy }) => savedBy },
  { title: 'Saved', cell: ({ savedAt }) => <Time at={savedAt} /> },
];

export default function ScriptsPage(): ReactNode {
  const scripts = useList('list-scripts');
  const add = (
    <LinkButton variant="primary" icon={Plus} to="/scripts/new">
      New script
    </LinkButton>
  );
  const empty = (
    <Empty icon={Braces} title="The library is empty">
      A script does fixed steps with no model. <Link to="/scripts/new">Write one</Link>.
    </Empty>
  );
  return (
    <Page title="Scripts" actions={add}>
      <ScriptTabs />
      <Card flush>
        <Paged list={scripts} empty={empty}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
    </Page>
  );
}
