import type { ReactNode } from 'react';
import type { attribute } from '../../../../features/assets/attributes';
import type { assetDetails } from '../../../../features/assets/autofill';
import type { assetRow } from '../../../../features/assets/views';
import { type Options, useApi } from '../../api/queries';
import type { Page, Reply } from '../../api/types';
import { Tabs } from '../../components/filters';

export type Asset = Reply<typeof assetRow>;
export type AssetDetails = Reply<typeof assetDetails>;
export type Attribute = Reply<typeof attribute>;

export const ASSETS = { to: '/register', label: 'Assets' };
export const FOLLOW_ASSETS = { live: ['assets'] } satisfies Options;

export function useSchema(): Attribute[] | undefined {
  return useApi<Page<Attribute>>('/v1/asset-attributes', {}, FOLLOW_ASSETS).data?.items;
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
