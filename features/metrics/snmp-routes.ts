import { z } from 'zod';
import { byObject, findObject } from '../../core/estate/objects';
import {
  deleteSnmpLogin,
  describeSnmpLogin,
  setSnmpLogin,
  snmpLogin,
  snmpLoginSummary,
} from '../../core/snmp/logins';
import { objectIn } from '../../engine/gate/audit';
import { defineOperation } from '../../engine/gate/operation';

const path = '/v1/objects/:object/snmp';

export const operations = [
  defineOperation({
    name: 'get-snmp-login',
    description: 'The SNMP login that applies to a node or container, without its secrets.',
    route: { method: 'GET', path },
    right: 'signed-in',
    input: byObject,
    output: snmpLoginSummary,
    handler: ({ db, actor }, { object }) => describeSnmpLogin(db, actor, object),
  }),
  defineOperation({
    name: 'set-snmp-login',
    description: 'Set the whole SNMP login of a node, or the one that the nodes in a container inherit.',
    route: { method: 'PUT', path },
    right: 'administer',
    input: snmpLogin.extend(byObject.shape),
    output: z.void(),
    auditedOn: objectIn('object'),
    handler: async ({ db, vault, actor }, { object, ...login }) =>
      setSnmpLogin(db, vault, await findObject(db, actor, object), login),
  }),
  defineOperation({
    name: 'delete-snmp-login',
    description: "Delete an object's own SNMP login. It then inherits one, if a container above it has any.",
    route: { method: 'DELETE', path },
    right: 'administer',
    input: byObject,
    output: z.void(),
    auditedOn: objectIn('object'),
    handler: async ({ db, actor }, { object }) =>
      deleteSnmpLogin(db, (await findObject(db, actor, object)).id),
  }),
];
