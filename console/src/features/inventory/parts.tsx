import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../../api/queries';
import { useCan } from '../../api/session';
import type { ReplyOf } from '../../api/types';
import { Button } from '../../components/Button';
import { Notice } from '../../components/states';
import { counted } from '../../lib/format';

type Report = ReplyOf<'refresh-inventory'>;

const NAMES_SHOWN = 20;

function listed(names: string[]): string {
  const more = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function Outcome({ complete, partial, failed, skipped }: Report): ReactNode {
  const problems = [...failed, ...partial];
  const heading = `Read ${counted(complete, 'node')} in full.`;
  if (problems.length + skipped.length === 0) return <Notice tone="good">{heading}</Notice>;
  return (
    <Notice tone="warn">
      <details>
        <summary>{complete > 0 && heading} Not everything could be read. What was known is kept.</summary>
        <ul>
          {problems.map(({ problem, nodes }) => (
            <li key={problem + nodes[0]}>
              <strong>{listed(nodes)}</strong>: {problem}
            </li>
          ))}
          {skipped.length > 0 && <li>Nothing to read from {listed(skipped)}</li>}
        </ul>
      </details>
    </Notice>
  );
}

/** Returns a button that collects from nodes and the result, so that the caller can place them separately. */
export function useCollect(
  label: string,
  collect: () => Promise<Report>,
): Record<'button' | 'outcome', ReactNode> {
  const can = useCan();
  const { mutate, data, error, isPending } = useAction(collect);
  return {
    button: can('use-assistant') && (
      <Button icon={RefreshCw} disabled={isPending} onClick={() => mutate()}>
        {isPending ? 'Reading…' : label}
      </Button>
    ),
    outcome: error ? (
      <Notice tone="bad">
        <p className="plain">{error.message}</p>
      </Notice>
    ) : (
      data && <Outcome {...data} />
    ),
  };
}

/** Searches on Enter. */
export function Search(props: {
  label: string;
  hint?: string;
  value: string;
  onChange(value: string): void;
}): ReactNode {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        props.onChange(String(new FormData(event.currentTarget).get('text')).trim());
      }}
    >
      <label className="filter">
        <span>{props.label}</span>
        <input
          type="search"
          name="text"
          placeholder={props.hint}
          defaultValue={props.value}
          maxLength={100}
        />
      </label>
    </form>
  );
}
