import { Logs } from 'lucide-react';
import type { ReactNode } from 'react';
import type { QueryOf } from '../../api/queries';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { Card } from '../../components/Page';
import { Empty, Loaded, Notice } from '../../components/states';
import { Row } from '../../components/Table';
import { counted, formatCount } from '../../lib/format';
import { CutShort, clockTime, LevelBadge } from './parts';

type Result = ReplyOf<'analyze-log-patterns'>;
type Pattern = Result['frequent'][number];

const LISTED = 20;

function PatternList<Item extends Pattern>(props: {
  title: string;
  patterns: Item[];
  note(pattern: Item): ReactNode;
}): ReactNode {
  return (
    props.patterns.length > 0 && (
      <Card title={props.title} flush>
        <ul className="rows">
          {props.patterns.map((pattern, index) => (
            <Row
              key={index}
              lead={<LevelBadge level={pattern.severity} />}
              detail={props.note(pattern)}
              end={`${counted(pattern.count, 'line')}${pattern.object ? ` from ${pattern.object}` : ''}`}
            >
              <code title={pattern.example}>
                {pattern.app && <span className="muted">{pattern.app}: </span>}
                {pattern.template}
              </code>
            </Row>
          ))}
        </ul>
      </Card>
    )
  );
}

export function Patterns({ filter }: { filter: QueryOf<'analyze-log-patterns'> }): ReactNode {
  const analysis = useApi('analyze-log-patterns', { ...filter, limit: LISTED });
  return (
    <Loaded query={analysis}>
      {(result) =>
        result.total === 0 && !result.cutShort ? (
          <Empty icon={Logs} title="No line was found" />
        ) : (
          <>
            <CutShort reason={result.cutShort} />
            {result.notCompared && (
              <Notice tone="info">Nothing is marked as new. {result.notCompared}</Notice>
            )}
            <PatternList
              title={`New since the period before (${result.new.length + result.newLeftOut})`}
              patterns={result.new}
              note={({ first }) => `First at ${clockTime(first)}`}
            />
            <PatternList
              title="Bursts"
              patterns={result.bursts}
              note={({ burst }) =>
                `${formatCount(burst.count)} from ${clockTime(burst.from)}, where ${formatCount(burst.usualCount)} is usual`
              }
            />
            <PatternList
              title={`Most frequent of ${counted(result.templates, 'pattern')}`}
              patterns={result.frequent}
              note={({ countBefore }) =>
                countBefore !== undefined && `${formatCount(countBefore)} in the period before`
              }
            />
          </>
        )
      }
    </Loaded>
  );
}
