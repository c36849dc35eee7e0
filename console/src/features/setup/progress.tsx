import { type ReactNode, useState } from 'react';
import { useApi } from '../../api/queries';
import type { ObjectName, Providers } from '../../api/types';
import { Button, LinkButton } from '../../components/Button';
import { Notice } from '../../components/states';
import type { Operator } from '../operators/parts';

const HIDDEN_KEY = 'nocturne.setup-hidden';

export interface Progress {
  providers: Providers;
  node: ObjectName | undefined;
  operator: Operator | undefined;
}

export function useProgress(): { data: Progress | undefined; error: Error | null; refetch(): unknown } {
  const providers = useApi('list-providers');
  const nodes = useApi('find-objects', { class: 'node', limit: 1 });
  const operators = useApi('list-operators', { limit: 1 });
  const queries = [providers, nodes, operators];
  return {
    data: providers.data &&
      nodes.data &&
      operators.data && {
        providers: providers.data,
        node: nodes.data.items[0],
        operator: operators.data.items[0],
      },
    error: queries.find(({ error }) => error)?.error ?? null,
    refetch: () => queries.map(({ refetch }) => refetch()),
  };
}

export function SetupReminder(): ReactNode {
  const { data } = useProgress();
  const [hidden, setHidden] = useState(() => localStorage.getItem(HIDDEN_KEY) !== null);
  if (!data || hidden) return null;
  const missing = [
    data.providers.items.length === 0 && 'a model provider',
    !data.node && 'a node',
    !data.operator && 'an operator',
  ];
  const needed = missing.filter((step) => step !== false);
  const hide = (): void => {
    localStorage.setItem(HIDDEN_KEY, 'true');
    setHidden(true);
  };
  return (
    needed.length > 0 && (
      <Notice tone="info">
        <div className="row">
          <span className="fill">
            To keep watch, Nocturne still needs {new Intl.ListFormat('en-GB').format(needed)}.
          </span>
          <LinkButton variant="primary" to="/setup">
            Set up
          </LinkButton>
          <Button variant="quiet" onClick={hide}>
            Hide
          </Button>
        </div>
      </Notice>
    )
  );
}
