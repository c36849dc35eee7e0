import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { pageOf } from '../../core/store/page';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { attribute, listAttributes } from './attributes';
import { assetDetails, getAsset } from './autofill';
import { assetChange, assetChangeFilter, listAssetChanges } from './change-log';
import { editingFunctions } from './edit-functions';
import { assetFilter, assetRow, listAssets } from './views';

const readingFunctions = [
  defineFunction({
    name: 'list-assets',
    description: 'List or search assets, with their properties.',
    route: { method: 'GET', path: '/v1/assets' },
    right: 'signed-in',
    effect: 'read',
    input: assetFilter,
    output: pageOf(assetRow),
    handler: ({ db, actor }, filter) => listAssets(db, actor, filter),
  }),
  defineFunction({
    name: 'get-asset',
    description: 'An asset, and where its linked node reports something else.',
    route: { method: 'GET', path: '/v1/assets/:id' },
    right: 'signed-in',
    effect: 'read',
    input: byId,
    output: assetDetails,
    handler: ({ db, actor }, { id }) => getAsset(db, actor, id),
  }),
  defineFunction({
    name: 'get-asset-schema',
    description: 'The attributes that assets can have, with their types and constraints.',
    route: { method: 'GET', path: '/v1/asset-attributes' },
    right: 'signed-in',
    effect: 'read',
    notEvidence: true,
    input: z.object({}),
    output: pageOf(attribute),
    handler: async ({ db }) => ({ items: await listAttributes(db), next: null }),
  }),
  defineFunction({
    name: 'get-asset-change-log',
    description: 'Who changed what on assets, newest first.',
    route: { method: 'GET', path: '/v1/asset-changes' },
    right: 'signed-in',
    effect: 'read',
    input: assetChangeFilter,
    output: pageOf(assetChange),
    handler: ({ db, actor }, filter) => listAssetChanges(db, actor, filter),
  }),
];

export const skill = {
  name: 'assets',
  description: 'Asset register: serials, warranties, links, change log.',
  folder: __dirname,
  functions: [...readingFunctions, ...editingFunctions],
} satisfies Skill;
