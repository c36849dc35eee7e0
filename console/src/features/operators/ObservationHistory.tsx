import type { ReactNode } from 'react';
import type { ReplyOf } from '../../api/types';
import { State } from '../../components/Badge';
import { EvidenceList } from '../../components/Evidence';
import { Markdown } from '../../components/Markdown';
import { Card } from '../../components/Page';
import { formatTime } from '../../lib/format';

export type ObservationDetail = ReplyOf<'get-observation'>;

export function History({ history }: Pick<ObservationDetail, 'history'>): ReactNode {
  return (
    <Card title="History">
      <div className="stack tight">
        {history.map(({ id, time, severity, title, body, evidence }) => (
          <details key={id}>
            <summary>
              <State state={severity} /> {title} <small className="muted">{formatTime(time)}</small>
            </summary>
            {body && <Markdown text={body} />}
            <EvidenceList evidence={evidence} />
          </details>
        ))}
      </div>
    </Card>
  );
}
