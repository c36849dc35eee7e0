import { Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { Badge } from '../../components/Badge';
import { CommentForm } from '../../components/CommentForm';
import { EvidenceList } from '../../components/Evidence';
import { Markdown } from '../../components/Markdown';
import { Card } from '../../components/Page';
import { Time } from '../../components/Time';
import type { IncidentProps } from './incidents';

type Comment = IncidentProps['incident']['comments'][number];

function Text({ text, aiGenerated, evidence }: Comment): ReactNode {
  if (text === null)
    return <p className="muted">It may mention objects that you cannot see, so it is not shown.</p>;
  if (!aiGenerated) return <p className="plain">{text}</p>;
  return (
    <>
      <Markdown text={text} />
      {evidence.length > 0 ? (
        <EvidenceList evidence={evidence} />
      ) : (
        <p className="muted small">It cites no evidence.</p>
      )}
    </>
  );
}

export function Comments({ incident }: IncidentProps): ReactNode {
  return (
    <Card title="Comments">
      {incident.comments.map((comment) => (
        <article key={comment.id} className="stack">
          <p className="muted small">
            {comment.aiGenerated && <Badge icon={Sparkles}>AI</Badge>} {comment.author ?? 'A deleted user'} ·{' '}
            <Time at={comment.createdAt} />
          </p>
          <Text {...comment} />
        </article>
      ))}
      <CommentForm send={(text) => api.call('add-incident-comment', { id: incident.id, text })} />
    </Card>
  );
}
