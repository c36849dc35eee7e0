import { z } from 'zod';
import { requireFound } from '../../core/common/errors';
import { byId, id } from '../../core/common/schemas';
import { objectRef } from '../../core/estate/objects';
import { pageOf } from '../../core/store/page';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { analyseChange, analysis } from './analysis';
import { createChange, replaceDraft } from './drafts';
import { assessReading, readFiles } from './files/read';
import { exportChange } from './markdown';
import { startChange } from './own-task';
import { changeDraft } from './plan';
import { SUBMIT } from './records';
import { draftRestore } from './restore/draft';
import { listSecretsFunction } from './secrets/routes';
import { assessChange } from './submission';
import {
  changeDetail,
  changeFilter,
  changeSummary,
  getChange,
  getNodeRecords,
  listChanges,
  nodeIdOf,
  nodeRecord,
} from './views';

const right = 'use-assistant';

const create = defineFunction({
  name: 'create-change',
  description: 'Draft a change. Nothing is sent until it is submitted and approved.',
  input: changeDraft,
  output: byId,
  right,
  effect: 'note',
  route: { method: 'POST', path: '/v1/changes', status: 201 },
  handler: async (context, given) => ({ id: await createChange(context, given) }),
});

const update = defineFunction({
  name: 'update-change',
  description: 'Replace the whole plan of a draft of your own.',
  input: changeDraft.extend({
    id,
    revision: z.int().min(1).optional().describe('The one that you read. A newer edit is never overwritten'),
  }),
  output: byId.extend({ revision: z.int() }),
  right,
  effect: 'note',
  route: { method: 'PUT', path: '/v1/changes/:id' },
  handler: async (context, given) => ({ id: given.id, revision: await replaceDraft(context, given) }),
});

const list = defineFunction({
  name: 'list-changes',
  description: 'List changes, newest first.',
  input: changeFilter,
  output: pageOf(changeSummary),
  right,
  effect: 'read',
  route: { method: 'GET', path: '/v1/changes' },
  handler: ({ db, actor }, filter) => listChanges(db, actor, filter),
});

const get = defineFunction({
  name: 'get-change',
  description: "A change's plan, and how far each node has got.",
  input: byId,
  output: changeDetail,
  right,
  effect: 'read',
  route: { method: 'GET', path: '/v1/changes/:id' },
  handler: ({ db, actor }, { id }) => getChange(db, actor, id),
});

const getNode = defineFunction({
  name: 'get-change-node',
  description:
    "A change's record on one node: check results, what was sent, the configuration diff, and what else changed.",
  input: z.object({ id, nodeId: objectRef }),
  output: nodeRecord,
  right,
  effect: 'read',
  route: { method: 'GET', path: '/v1/changes/:id/nodes/:nodeId' },
  handler: async (context, { id, nodeId }) =>
    requireFound(
      (await getNodeRecords(context, id, await nodeIdOf(context.db, context.actor, nodeId)))[0],
      `A record of node ${nodeId} in change ${id}`,
    ),
});

const analyse = defineFunction({
  name: 'analyse-change',
  description: 'What stands in the way of a change, its risks, and exactly what would be sent.',
  input: byId,
  output: analysis,
  right,
  effect: 'read',
  route: { method: 'GET', path: '/v1/changes/:id/analysis' },
  handler: (context, { id }) => analyseChange(context, id),
});

const exportAsMarkdown = defineFunction({
  name: 'export-change',
  description: 'A change and its record as a Markdown document.',
  input: byId,
  output: z.object({ markdown: z.string() }),
  right,
  effect: 'read',
  route: { method: 'GET', path: '/v1/changes/:id/export' },
  handler: async (context, { id }) => ({ markdown: await exportChange(context, id) }),
});

const readPlannedFiles = defineFunction({
  name: 'read-change-files',
  description: 'Read the files that a draft edits, and make their diffs.',
  input: byId,
  output: z.object({ files: z.array(z.object({ nodeId: id, path: z.string(), diff: z.string() })) }),
  right,
  remote: true,
  effect: { usually: 'read', assess: (context, { id }) => assessReading(context, id) },
  route: { method: 'POST', path: '/v1/changes/:id/files' },
  async handler(context, { id }) {
    const edits = await readFiles(context, id);
    return { files: edits.map(({ nodeId, path, diff }) => ({ nodeId, path, diff })) };
  },
});

const submit = defineFunction({
  name: SUBMIT,
  description:
    'Ask for approval of a draft and carry it out. It returns when the change has ended. A chat does not wait for a later window.',
  input: byId,
  right,
  effect: { assess: (context, { id }) => assessChange(context, id) },
  handler: (context, { id }) => startChange(context, id),
});

export const skill = {
  name: 'changes',
  description: 'Planned changes (MOPs) with checks, that roll themselves back.',
  folder: __dirname,
  functions: [
    create,
    update,
    list,
    get,
    getNode,
    analyse,
    exportAsMarkdown,
    readPlannedFiles,
    listSecretsFunction,
    draftRestore,
    submit,
  ],
} satisfies Skill;
