import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineOperation } from '../../engine/gate/operation';
import { SourceClient } from './client';
import { PRODUCTS } from './products';
import { syncReport } from './report';
import { newSource, sourceChanges, sourceRef } from './source-input';
import { createSource, deleteSource, findSource, listSources, sourceView, updateSource } from './sources';
import { syncOptions, syncSource } from './sync';

const right = 'administer';
const bySource = z.object({ source: sourceRef });

export const sourceTest = z.object({ ok: z.boolean(), text: z.string() });

export const operations = [
  defineOperation({
    name: 'create-source',
    description: 'Add NetBox, LibreNMS, NetXMS, Prometheus or an HTTP resource',
    route: { method: 'POST', path: '/v1/sources', status: 201 },
    right,
    input: newSource,
    output: sourceView,
    handler: createSource,
  }),
  defineOperation({
    name: 'list-all-sources',
    description: 'The sources, each with the result of its last sync',
    route: { method: 'GET', path: '/v1/sources' },
    right,
    input: pageRequest,
    output: pageOf(sourceView),
    handler: ({ db }, page) => listSources(db, page),
  }),
  defineOperation({
    name: 'get-source',
    description: 'One source',
    route: { method: 'GET', path: '/v1/sources/:source' },
    right,
    input: bySource,
    output: sourceView,
    handler: ({ db }, { source }) => findSource(db, source),
  }),
  defineOperation({
    name: 'update-source',
    description: 'Change the fields that are given. A URL on another server needs the login again',
    route: { method: 'PATCH', path: '/v1/sources/:source' },
    right,
    input: sourceChanges.extend(bySource.shape),
    output: sourceView,
    handler: (context, { source, ...changes }) => updateSource(context, source, changes),
  }),
  defineOperation({
    name: 'delete-source',
    description: 'Remove a source with its links. Its nodes stay',
    route: { method: 'DELETE', path: '/v1/sources/:source' },
    right,
    input: bySource,
    output: z.void(),
    handler: ({ db }, { source }) => deleteSource(db, source),
  }),
  defineOperation({
    name: 'test-source',
    description: 'Check the URL and the login with a request that changes nothing',
    route: { method: 'POST', path: '/v1/sources/:source/test' },
    right,
    remote: true,
    input: bySource,
    output: sourceTest,
    async handler(context, { source: ref }) {
      const source = await findSource(context.db, ref);
      try {
        return { ok: true, text: await PRODUCTS[source.kind].test(await SourceClient.open(context, source)) };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return { ok: false, text: error.message };
      }
    },
  }),
  defineOperation({
    name: 'sync-source',
    description: 'Bring nodes and links in line with a source now, or preview that',
    route: { method: 'POST', path: '/v1/sources/:source/sync' },
    right,
    remote: true,
    // A sync that changes something commits its own row with the change.
    audited: false,
    input: syncOptions.extend(bySource.shape),
    output: syncReport,
    handler: async (context, { source, ...options }) =>
      syncSource(context, await findSource(context.db, source), options),
  }),
];
