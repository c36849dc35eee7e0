import { z } from 'zod';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { queryableSources } from './access';
import * as inventories from './functions/inventories';
import * as netxms from './functions/netxms';
import * as prometheus from './functions/prometheus';

const list = defineFunction({
  name: 'list-sources',
  description: 'The outside systems that you may query.',
  input: z.object({}),
  right: 'use-assistant',
  effect: 'read',
  notEvidence: true,
  handler: async ({ db, actor }) =>
    (await queryableSources(db, actor)).map(({ name, kind, description }) => ({ name, kind, description })),
});

export const skill = {
  name: 'sources',
  description: 'Query Prometheus, NetBox, LibreNMS and NetXMS.',
  folder: __dirname,
  functions: [list, ...prometheus.functions, ...inventories.functions, ...netxms.functions],
} satisfies Skill;
