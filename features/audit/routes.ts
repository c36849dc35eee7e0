import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { pageOf } from '../../core/store/page';
import { auditFilter, auditRow, listAudit } from '../../engine/gate/audit';
import { ledgerEntry, ledgerFilter, listLedger, settleEntry } from '../../engine/gate/ledger';
import { defineOperation } from '../../engine/gate/operation';

export const operations = [
  defineOperation({
    name: 'list-audit',
    description: 'What models and people have done, newest first',
    route: { method: 'GET', path: '/v1/audit' },
    right: 'signed-in',
    input: auditFilter,
    output: pageOf(auditRow),
    handler: ({ db, actor }, filter) => listAudit(db, actor, filter),
  }),
  defineOperation({
    name: 'list-ledger',
    description: 'Every write that was sent to a node, with its outcome',
    route: { method: 'GET', path: '/v1/ledger' },
    right: 'signed-in',
    input: ledgerFilter,
    output: pageOf(ledgerEntry),
    handler: ({ db, actor }, filter) => listLedger(db, actor, filter),
  }),
  defineOperation({
    name: 'settle-ledger-entry',
    description: 'Record the outcome of a write whose outcome is unknown, after checking the node',
    route: { method: 'POST', path: '/v1/ledger/:id/settle' },
    right: 'approve',
    input: byId.extend({ outcome: z.enum(['done', 'failed']) }),
    output: z.void(),
    handler: ({ db, actor }, { id, outcome }) => settleEntry(db, actor, id, outcome),
  }),
];
