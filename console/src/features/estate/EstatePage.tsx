import { FileUp, Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { QueryOf } from '../../api/queries';
import { useApi, useList } from '../../api/queries';
import { Badge, State } from '../../components/Badge';
import { LinkButton } from '../../components/Button';
import { Filter } from '../../components/filters';
import { Card, Page } from '../../components/Page';
import { SearchFilter } from '../../components/SearchFilter';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { useParam } from '../../lib/url';
import { AddButtons } from './ObjectActions';
import {
  FOLLOW_STATUS,
  type ObjectRow,
  PLATFORM_NAMES,
  PLATFORM_OPTIONS,
  ROOT_ID,
  SEVERITIES,
} from './objects';
import { Tree } from './Tree';
import { TOP } from './tree-rows';

const COLUMNS: Column<ObjectRow>[] = [
  {
    title: 'Name',
    kind: 'main',
    cell: ({ id, name, tags }) => (
      <div className="row">
        <Link className="item-link" to={`/objects/${id}`}>
          {name}
        </Link>
        {tags.map((tag) => (
          <Badge key={tag}>{tag}</Badge>
        ))}
      </div>
    ),
  },
  { title: 'Address', cell: ({ address }) => address },
  { title: 'Kind', cell: (object) => (object.platform ? PLATFORM_NAMES[object.platform] : object.class) },
  { title: 'Status', cell: ({ status }) => <State state={status} /> },
];

function Matches({ filter }: { filter: QueryOf<'find-objects'> }): ReactNode {
  const objects = useList('find-objects', filter, FOLLOW_STATUS);
  return (
    <Paged list={objects} empty={<Empty icon={Search} title="Nothing matches" />}>
      {(items) => <Table items={items} columns={COLUMNS} />}
    </Paged>
  );
}

export default function EstatePage(): ReactNode {
  const [text, setText] = useParam('text');
  const [tag, setTag] = useParam('tag');
  const [status, setStatus] = useParam('status');
  const [platform, setPlatform] = useParam('platform');
  const filter = { text, tag, status, platform };
  const { data: root } = useApi('get-object', { object: ROOT_ID }, { live: [] });
  const actions = root?.rights.modify && (
    <>
      <LinkButton icon={FileUp} to="/objects/import">
        Import
      </LinkButton>
      <AddButtons parent={root} />
    </>
  );
  return (
    <Page title="Objects" actions={actions}>
      <div className="row filters">
        <SearchFilter label="Search" placeholder="Name, alias or address" value={text} onChange={setText} />
        <SearchFilter label="Tag" value={tag} onChange={setTag} />
        <Filter
          label="Status"
          value={status}
          onChange={setStatus}
          options={[...SEVERITIES, 'unknown', 'maintenance', 'unmanaged']}
        />
        <Filter label="Platform" value={platform} onChange={setPlatform} options={PLATFORM_OPTIONS} />
      </div>
      <Card flush>
        {Object.values(filter).some(Boolean) ? (
          <Matches filter={filter} />
        ) : (
          <Tree
            root={{ id: TOP, childCount: 0 }}
            empty="No object is shared with you yet. An admin can grant you rights."
          />
        )}
      </Card>
    </Page>
  );
}
