import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '../../components/Badge';
import { Button } from '../../components/Button';
import { Card } from '../../components/Page';
import { Row } from '../../components/Table';
import type { MapMark } from './marks';

const LABELS = { info: 'Note', good: 'Fine', warn: 'Warning', bad: 'Fault' };

/** Every mark in words, also those whose node is not drawn. */
export function MarkList({ marks, onClear }: { marks: MapMark[]; onClear(): void }): ReactNode {
  if (marks.length === 0) return null;
  const clear = <Button variant="quiet" icon={X} aria-label="Clear the highlights" onClick={onClear} />;
  return (
    <Card title="Highlighted" actions={clear} flush>
      <ul className="rows">
        {marks.map(({ node, peer, tone, note }, index) => (
          <Row key={index} lead={<Badge tone={tone}>{LABELS[tone]}</Badge>} detail={note}>
            {peer ? `${node} to ${peer}` : node}
          </Row>
        ))}
      </ul>
    </Card>
  );
}
