import { byId } from '../../core/common/schemas';
import { createObject } from '../../core/estate/edit-objects';
import { newObject } from '../../core/estate/object-input';
import { defineOperation } from '../../core/gate/operation';

export const operations = [
  defineOperation({
    name: 'create-object',
    description: 'Add a container, node or interface. Needs "modify" on its parent, the root unless given.',
    route: { method: 'POST', path: '/v1/objects', status: 201 },
    right: 'signed-in',
    input: newObject,
    output: byId,
    handler: createObject,
  }),
];
