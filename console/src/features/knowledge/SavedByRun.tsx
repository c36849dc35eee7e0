import type { ReactNode } from 'react';
import { useList } from '../../api/queries';
import { useCan } from '../../api/session';
import type { RunDetail } from '../../api/types';
import { Card } from '../../components/Page';
import { MemoryRows } from './Memories';
import { DocumentRows } from './parts';

export default function SavedByRun({ run }: { run: RunDetail }): ReactNode {
  const options = { enabled: useCan()('use-assistant') };
  const { data: documents = [] } = useList('list-documents', { runId: run.id }, options);
  const { data: memories = [] } = useList('recall-memories', { runId: run.id }, options);
  return (
    <>
      {documents.length > 0 && (
        <Card title="Documents that it saved" flush>
          <DocumentRows items={documents} />
        </Card>
      )}
      {memories.length > 0 && (
        <Card title="Memories that it saved" flush>
          <MemoryRows items={memories} />
        </Card>
      )}
    </>
  );
}
