import type { StateChange } from './types';

type Described = Pick<StateChange, 'part' | 'component' | 'key' | 'before' | 'after'>;

/** One line, such as `interfaces eth1: mtu 1500 -> 1400` or `configuration [router ospf]: added "passive-interface eth1"`. */
export function describeChange({ part, component, key, before, after }: Described): string {
  const subject = part === 'configuration' ? component && `[${component}]` : component;
  const value = before ?? after ?? '';
  const name = value.startsWith(key) || key === 'exists' ? '' : `${key} `;
  let what = `${name}${before} -> ${after}`;
  if (before === null) what = key === 'more' ? value : `added ${name}"${value}"`;
  if (after === null) what = `removed ${name}"${value}"`;
  return `${[part, subject].filter(Boolean).join(' ')}: ${what}`;
}
