import type { ReactNode } from 'react';
import type { QueryOf } from '../../api/queries';
import { useApi } from '../../api/queries';
import type { InputOf, ItemOf } from '../../api/types';
import { Filter, Tabs } from '../../components/filters';
import { formatCount, inWords } from '../../lib/format';

export type Agent = ItemOf<'list-saved-agents'>;
export type AgentFields = Required<InputOf<'create-agent'>>;

export const AGENTS = { to: '/agents', label: 'Agents' };

/** Each is null in an agent that takes the default. */
export const LIMITS = [
  { name: 'temperature', label: 'Temperature', min: 0, max: 2, step: 'any' },
  { name: 'maxIterations', label: 'Most iterations', min: 1 },
  { name: 'maxOutputTokens', label: 'Tokens in a response', min: 1 },
  { name: 'maxRunTokens', label: 'Tokens in a run', min: 1 },
  { name: 'maxCallSeconds', label: 'Seconds for a call', min: 1 },
  { name: 'maxRunSeconds', label: 'Seconds for a run', min: 1 },
] as const;
type Limit = (typeof LIMITS)[number]['name'];

/** Returns a function that describes the default of a limit that is left empty. */
export function useDefaults(): (limit: Limit) => string {
  const defaults: Partial<Record<Limit, number | null>> | undefined = useApi(
    'get-agent-defaults',
    {},
    { live: ['settings'] },
  ).data;
  return (limit) => {
    const value = defaults?.[limit];
    return typeof value === 'number' ? `${formatCount(value)} (default)` : 'Default';
  };
}

export function useAgentOptions(
  filter: QueryOf<'list-saved-agents'> = {},
): { value: string; label: string }[] {
  const { data } = useApi('list-saved-agents', { ...filter, limit: 1000 });
  return data?.items.map(({ id, name }) => ({ value: String(id), label: name })) ?? [];
}

export function AgentFilter(props: { value: string; onChange(value: string): void }): ReactNode {
  const options = useAgentOptions();
  // A link may name an agent that is deleted, whose runs remain.
  const unlisted = props.value !== '' && !options.some(({ value }) => value === props.value);
  const linked = unlisted ? [{ value: props.value, label: `Agent ${props.value}` }] : [];
  return <Filter label="Agent" options={[...options, ...linked]} {...props} />;
}

export function typeOf({ type, protocol }: Agent): string {
  return protocol ? `Protocol: ${protocol}` : inWords(type);
}

export function modelOf({ provider, model }: Agent): string {
  return [provider, model].filter(Boolean).join(' / ') || 'Default model';
}

export function AgentTabs(): ReactNode {
  const tabs = [
    AGENTS,
    { to: '/agents/history', label: 'Execution history' },
    { to: '/agents/usage', label: 'Usage' },
  ];
  return <Tabs label="Agents" tabs={tabs} />;
}
