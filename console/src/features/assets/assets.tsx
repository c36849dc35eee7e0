import type { ReactNode } from 'react';
import { type Options, useApi } from '../../api/queries';
import type { ItemOf, ReplyOf } from '../../api/types';
import { Tabs } from '../../components/filters';

export type Asset = ItemOf<'list-assets'>;
export type AssetDetails = ReplyOf<'get-asset'>;
export type Attribute = ItemOf<'get-asset-schema'>;

export const ASSETS = { to: '/register', label: 'Assets' };
export const FOLLOW_ASSETS = { live: ['assets'] } satisfies Options;

export function useSchema(): Attribute[] | undefined {
  return useApi('get-asset-schema', {}, FOLLOW_ASSETS).data?.items;
}

/** Empty when it has no value. */
export function textOf({ properties }: Pick<Asset, 'properties'>, name: string): string {
  const value = Object.hasOwn(properties, name) ? properties[name] : '';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return String(value);
}

export function constraintsOf({ type, mandatory, unique, min, max, autofill }: Attribute): string {
  const unit = type === 'string' ? ' characters' : '';
  const constraints = [
    mandatory && 'mandatory',
    unique && 'unique',
    min !== null && `at least ${min}${unit}`,
    max !== null && `at most ${max}${unit}`,
    autofill && 'filled from the node',
  ];
  return constraints.filter(Boolean).join(', ');
}

export function AssetTabs(): ReactNode {
  const tabs = [
    ASSETS,
    { to: '/register/changes', label: 'Change log' },
    { to: '/register/schema', label: 'Schema' },
  ];
  return <Tabs label="Assets" tabs={tabs} />;
}
