import { FileUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { LinkButton } from '../../components/Button';
import { Card } from '../../components/Page';
import { BulkActions } from './BulkActions';
import { AddButtons } from './ObjectActions';
import type { TabProps } from './object-tab';
import { useSelection } from './selection';
import { Tree } from './Tree';

export default function ContentsTab({ object }: TabProps): ReactNode {
  const selection = useSelection();
  const isContainer = object.class === 'container';
  return (
    <>
      {object.rights.modify && (
        <div className="row">
          {isContainer && (
            <LinkButton icon={FileUp} to={`/objects/import?parent=${object.id}`}>
              Import
            </LinkButton>
          )}
          <AddButtons parent={object} />
        </div>
      )}
      <Card flush>
        <Tree
          root={object}
          selection={selection}
          empty={isContainer ? 'This container is empty' : 'No interfaces are recorded'}
        />
      </Card>
      <BulkActions selection={selection} />
    </>
  );
}
