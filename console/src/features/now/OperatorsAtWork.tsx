import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useList } from '../../api/queries';
import { Card } from '../../components/Page';
import { Paged } from '../../components/states';
import { Row } from '../../components/Table';
import { NextLook, NoOperators, OperatorState } from '../operators/parts';

export function OperatorsAtWork(): ReactNode {
  const operators = useList('list-operators', { limit: 8 }, { live: ['operators', 'settings'] });
  return (
    <Card title="Operators" flush actions={<Link to="/operators">All operators</Link>}>
      <Paged list={operators} empty={<NoOperators />}>
        {(items) => (
          <ul className="rows">
            {items.map((operator) => (
              <Row
                key={operator.id}
                lead={<OperatorState operator={operator} />}
                detail={<span className="clamp">{operator.lastExplanation}</span>}
                end={<NextLook operator={operator} />}
              >
                <Link className="item-link" to={`/operators/${operator.id}`}>
                  {operator.name}
                </Link>
              </Row>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
