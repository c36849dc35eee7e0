import { z } from 'zod';
import {
  createGroup,
  deleteGroup,
  getGroup,
  groupChanges,
  groupFilter,
  groupRow,
  listGroups,
  newGroup,
  updateGroup,
} from '../../core/access/groups';
import {
  createUser,
  getUser,
  listUsers,
  newUser,
  removeUser,
  updateUser,
  userChanges,
  userFilter,
  userRow,
} from '../../core/access/users';
import { Refusal } from '../../core/common/errors';
import { byId } from '../../core/common/schemas';
import { pageOf } from '../../core/store/page';
import { defineOperation } from '../../engine/gate/operation';
import { revokeTokensOf } from '../../engine/revocation/tokens';
import { stopWorkOf } from '../../engine/runs/stop';

export const operations = [
  defineOperation({
    name: 'list-users',
    description: 'Every user, oldest first',
    route: { method: 'GET', path: '/v1/users' },
    right: 'administer',
    input: userFilter,
    output: pageOf(userRow),
    handler: ({ db }, filter) => listUsers(db, filter),
  }),
  defineOperation({
    name: 'get-user',
    description: 'One user',
    route: { method: 'GET', path: '/v1/users/:id' },
    right: 'administer',
    input: byId,
    output: userRow,
    handler: ({ db }, { id }) => getUser(db, id),
  }),
  defineOperation({
    name: 'create-user',
    description: 'Adds a user, with only the rights given',
    route: { method: 'POST', path: '/v1/users', status: 201 },
    right: 'administer',
    input: newUser,
    output: userRow,
    handler: ({ db }, user) => createUser(db, user),
  }),
  defineOperation({
    name: 'update-user',
    description:
      "Changes the fields given. A new password ends the user's sessions; disabling also stops their work.",
    route: { method: 'PATCH', path: '/v1/users/:id' },
    right: 'administer',
    input: userChanges.extend(byId.shape),
    output: userRow,
    async handler({ db }, { id, ...changes }) {
      const user = await updateUser(db, id, changes);
      if (changes.enabled === false) await stopWorkOf(db, id);
      return user;
    },
  }),
  defineOperation({
    name: 'delete-user',
    description: 'Deletes a user. A user who owns history is disabled instead, and loses their tokens.',
    route: { method: 'DELETE', path: '/v1/users/:id' },
    right: 'administer',
    input: byId,
    output: z.object({ outcome: z.enum(['deleted', 'disabled']) }),
    async handler({ db, actor }, { id }) {
      if (id === actor.id) throw new Refusal('conflict', 'You cannot delete yourself');
      await revokeTokensOf(db, id);
      const outcome = await removeUser(db, id);
      if (outcome === 'disabled') await stopWorkOf(db, id);
      return { outcome };
    },
  }),

  defineOperation({
    name: 'list-groups',
    description: 'Every group, oldest first',
    route: { method: 'GET', path: '/v1/groups' },
    right: 'administer',
    input: groupFilter,
    output: pageOf(groupRow),
    handler: ({ db }, filter) => listGroups(db, filter),
  }),
  defineOperation({
    name: 'get-group',
    description: 'One group',
    route: { method: 'GET', path: '/v1/groups/:id' },
    right: 'administer',
    input: byId,
    output: groupRow,
    handler: ({ db }, { id }) => getGroup(db, id),
  }),
  defineOperation({
    name: 'create-group',
    description: 'Adds a group, whose members have its rights as well as their own',
    route: { method: 'POST', path: '/v1/groups', status: 201 },
    right: 'administer',
    input: newGroup,
    output: groupRow,
    handler: ({ db }, group) => createGroup(db, group),
  }),
  defineOperation({
    name: 'update-group',
    description: 'Changes the fields given',
    route: { method: 'PATCH', path: '/v1/groups/:id' },
    right: 'administer',
    input: groupChanges.extend(byId.shape),
    output: groupRow,
    handler: ({ db }, { id, ...changes }) => updateGroup(db, id, changes),
  }),
  defineOperation({
    name: 'delete-group',
    description: 'Deletes a group and what was granted to it. Its members stay.',
    route: { method: 'DELETE', path: '/v1/groups/:id' },
    right: 'administer',
    input: byId,
    output: z.void(),
    handler: ({ db }, { id }) => deleteGroup(db, id),
  }),
];
