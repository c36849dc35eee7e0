import { z } from 'zod';
import { defineOperation } from '../../engine/gate/operation';
import { attribute } from './attributes';
import { addAttribute, attributeEdits, deleteAttribute, editAttribute, newAttribute } from './edit-schema';

// Assets themselves, and reading the schema, are functions of the assets skill, which have routes.
export const operations = [
  defineOperation({
    name: 'add-asset-attribute',
    description: 'Add an attribute to the schema of assets.',
    route: { method: 'POST', path: '/v1/asset-attributes', status: 201 },
    right: 'administer',
    input: newAttribute,
    output: attribute,
    handler: ({ db }, input) => addAttribute(db, input),
  }),
  defineOperation({
    name: 'edit-asset-attribute',
    description:
      'Change an attribute. What is left out is kept. Refused if the value of any asset would become invalid.',
    route: { method: 'PATCH', path: '/v1/asset-attributes/:name' },
    right: 'administer',
    input: attributeEdits,
    output: attribute,
    handler: ({ db }, input) => editAttribute(db, input),
  }),
  defineOperation({
    name: 'delete-asset-attribute',
    description: 'Remove an attribute from the schema.',
    route: { method: 'DELETE', path: '/v1/asset-attributes/:name' },
    right: 'administer',
    input: z.object({
      name: attribute.shape.name,
      withValues: z
        .boolean()
        .default(false)
        .describe('Delete the values that assets have. The log keeps them'),
    }),
    output: z.void(),
    handler: (context, { name, withValues }) => deleteAttribute(context, name, withValues),
  }),
];
