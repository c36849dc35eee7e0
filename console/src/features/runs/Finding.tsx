import type { ReactNode } from 'react';
import type { Run } from '../../api/types';
import { EvidenceList, UnknownNotice } from '../../components/Evidence';
import { Markdown } from '../../components/Markdown';
import { Card } from '../../components/Page';
import { Table } from '../../components/Table';

type Props = Pick<Run, 'explanation' | 'assessment' | 'evidence' | 'causes'> & {
  title: string;
  remark?: Run['remark'];
  actions?: ReactNode;
};

/** A run's conclusion and its evidence. */
export function Finding({
  title,
  actions,
  explanation,
  assessment,
  remark,
  evidence,
  causes,
}: Props): ReactNode {
  return (
    explanation !== null && (
      <Card title={title} actions={actions}>
        <UnknownNotice assessment={assessment} remark={remark} />
        <Markdown text={explanation} />
        {causes?.length === 0 && <p>The run found nothing wrong.</p>}
        {causes && causes.length > 0 && (
          <Table
            items={causes.map((cause, id) => ({ ...cause, id }))}
            columns={[
              { title: 'Cause on', cell: ({ node }) => node },
              { title: 'Component', kind: 'main', cell: ({ component }) => component },
              { title: 'Kind', cell: ({ kind }) => kind },
            ]}
          />
        )}
        <EvidenceList evidence={evidence} />
      </Card>
    )
  );
}
