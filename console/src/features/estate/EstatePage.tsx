import { FileUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../../api/queries';
import { LinkButton } from '../../components/Button';
import { Filter } from '../../components/filters';
import { Card, Page } from '../../components/Page';
import { SearchFilter } from '../../components/SearchFilter';
import { useParam } from '../../lib/url';
import { BulkActions } from './BulkActions';
import { Matches } from './Matches';
import { AddButtons } from './ObjectActions';
import { PLATFORM_OPTIONS, ROOT_ID, SEVERITIES } from './objects';
import { useSelection } from './selection';
import { Tree } from './Tree';
import { TOP } from './tree-rows';

export default function EstatePage(): ReactNode {
  const [text, setText] = useParam('text');
  const [tag, setTag] = useParam('tag');
  const [status, setStatus] = useParam('status');
  const [platform, setPlatform] = useParam('platform');
  const filter = { text, tag, status, platform };
  const selection = useSelection();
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
          <Matches filter={filter} selection={selection} />
        ) : (
          <Tree
            selection={selection}
            root={{ id: TOP, childCount: 0 }}
            empty="No object is shared with you yet. An admin can grant you rights."
          />
        )}
      </Card>
      <BulkActions selection={selection} />
    </Page>
  );
}
