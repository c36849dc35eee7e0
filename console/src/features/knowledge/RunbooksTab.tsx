import type { ReactNode } from 'react';
import { useList } from '../../api/queries';
import type { ObjectName } from '../../api/types';
import { Card } from '../../components/Page';
import { Paged } from '../../components/states';
import type { TabProps } from '../estate/object-tab';
import { AttachmentsCard, useAttachments } from './Attachments';
import { MemoryRows } from './Memories';
import { DocumentRows } from './parts';

function Inherited({ container: { id, name } }: { container: ObjectName }): ReactNode {
  const { chosen } = useAttachments({ kind: 'object', id });
  return (
    chosen.length > 0 && (
      <Card title={`Runbooks from ${name}`} flush>
        <DocumentRows items={chosen} />
      </Card>
    )
  );
}

export default function RunbooksTab({ object }: TabProps): ReactNode {
  const memories = useList('recall-memories', { object: object.id });
  const about = object.class === 'container' ? `any node in ${object.name}` : object.name;
  return (
    <>
      <p className="muted">
        A chat, task or alarm about {about} starts with its nearest runbooks, and with the memories that a
        person wrote or confirmed.
      </p>
      <AttachmentsCard kind="object" id={object.id} title="Runbooks" readOnly={!object.rights.modify} />
      {object.ancestors.toReversed().map((container) => (
        <Inherited key={container.id} container={container} />
      ))}
      <Card title="Memories" flush>
        <Paged list={memories} empty={<p className="padded muted">None.</p>}>
          {(items) => <MemoryRows items={items} />}
        </Paged>
      </Card>
    </>
  );
}
