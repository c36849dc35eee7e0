import { Archive } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useApi, useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { Button } from '../../components/Button';
import { Output } from '../../components/Code';
import { Card, Facts } from '../../components/Page';
import { Empty, Loaded, Notice, Paged } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import { counted } from '../../lib/format';
import { useParam } from '../../lib/url';
import type { TabProps } from '../estate/object-tab';
import { useCollect } from './parts';

const WHOLE = { maxLines: 200_000 };

function Content({ node, id }: { node: number; id: string }): ReactNode {
  const content = useApi('get-backup-content', { node, backupId: id, ...WHOLE }, { live: [] });
  return (
    <Card title={`Backup ${id}`}>
      <Loaded query={content}>
        {({ text, placeholders }) => (
          <>
            {placeholders > 0 && (
              <Notice tone="info">
                It shows {counted(placeholders, 'placeholder')} in place of secrets.
              </Notice>
            )}
            <Output value={text} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Changes({ node, id }: { node: number; id: string }): ReactNode {
  const diff = useApi('compare-backups', { node, to: id, ...WHOLE }, { live: [] });
  return (
    <Card title={`Changes in backup ${id}`}>
      <Loaded query={diff}>{({ text }) => <Output value={text} />}</Loaded>
    </Card>
  );
}

function GoBack({ node, backupId }: { node: number; backupId: number }): ReactNode {
  const navigate = useNavigate();
  const draft = async (): Promise<void> => {
    await api.call('start-backup', { node });
    await navigate(`/changes/${(await api.call('draft-restore', { node, backupId })).id}`);
  };
  return <ActionButton action={draft}>Go back to this version</ActionButton>;
}

export default function BackupsTab({ object }: TabProps): ReactNode {
  const { data: status } = useApi('get-backup-status', { node: object.id });
  const versions = useList('get-backup-list', { node: object.id });
  const backUp = useCollect('Back up now', () => api.call('start-backup', { node: object.id }));
  const [shown, setShown] = useParam('show');
  const [view, id = ''] = shown.split('-');
  if (status?.supported === false && status.versions === 0) {
    return <Empty icon={Archive} title="Only network devices with a known platform are backed up" />;
  }
  return (
    <>
      {backUp.outcome}
      {view === 'text' && <Content node={object.id} id={id} />}
      {view === 'changes' && <Changes node={object.id} id={id} />}
      <Card title="Versions of the configuration" actions={backUp.button} flush>
        {status?.lastAttemptAt && (
          <div className="padded">
            <Facts
              facts={{
                'Last read': status.lastSuccessAt ? <Time at={status.lastSuccessAt} /> : 'Never',
                'Last attempt': status.problem,
              }}
            />
          </div>
        )}
        <Paged list={versions} empty={<Empty icon={Archive} title="No backups yet" />}>
          {(items) => (
            <ul className="rows">
              {items.map((version, index) => (
                <Row
                  key={version.id}
                  detail={counted(version.lines, 'line')}
                  end={
                    <>
                      {index > 0 && <GoBack node={object.id} backupId={version.id} />}
                      {index + 1 < (status?.versions ?? 0) && (
                        <Button onClick={() => setShown(`changes-${version.id}`)}>Changes</Button>
                      )}
                      <Button onClick={() => setShown(`text-${version.id}`)}>Text</Button>
                    </>
                  }
                >
                  Backup {version.id}, first seen <Time at={version.takenAt} />
                </Row>
              ))}
            </ul>
          )}
        </Paged>
      </Card>
    </>
  );
}
