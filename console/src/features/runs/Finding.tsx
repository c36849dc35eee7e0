import type { ReactNode } from 'react';
import type { Run } from '../../api/types';
import { EvidenceList, UnknownNotice } from '../../components/Evidence';
import { Markdown } from '../../components/Markdown';
import { Card } from '../../components/Page';

type Props = Pick<Run, 'explanation' | 'assessment' | 'evidence'> & { title: string; actions?: ReactNode };

/** A run's conclusion and its evidence. */
export function Finding({ title, actions, explanation, assessment, evidence }: Props): ReactNode {
  return (
    explanation !== null && (
      <Card title={title} actions={actions}>
        <UnknownNotice assessment={assessment} />
        <Markdown text={explanation} />
        <EvidenceList evidence={evidence} />
      </Card>
    )
  );
}
