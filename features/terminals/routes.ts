import type { Router } from 'express';
import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { objectRef } from '../../core/estate/objects';
import { authenticate, refuseCrossSite } from '../../core/http/authenticate';
import { acceptWebSocket } from '../../core/http/upgrades';
import { pageOf } from '../../core/store/page';
import { recordAudit } from '../../engine/gate/audit';
import { defineOperation } from '../../engine/gate/operation';
import type { RouteTools } from '../../engine/raw-routes';
import { holdTerminal } from './hold';
import { size } from './protocol';
import { requestClose } from './terminals';
import {
  getTerminal,
  listTerminals,
  readTerminalRecord,
  recordPart,
  recordRequest,
  terminalDetail,
  terminalFilter,
  terminalRow,
} from './views';

export const operations = [
  defineOperation({
    name: 'list-terminal-sessions',
    description: "Your terminals, open and closed, newest first. Admins see everybody's",
    route: { method: 'GET', path: '/v1/terminals' },
    right: 'use-terminal',
    input: terminalFilter,
    output: pageOf(terminalRow),
    handler: ({ db, actor }, filter) => listTerminals(db, actor, filter),
  }),
  defineOperation({
    name: 'get-terminal-session',
    description: "Anybody's terminal, with what it showed last",
    route: { method: 'GET', path: '/v1/terminals/:id' },
    right: 'administer',
    input: byId,
    output: terminalDetail,
    handler: ({ db }, { id }) => getTerminal(db, id),
  }),
  defineOperation({
    name: 'read-terminal-record',
    description: 'What a terminal showed, redacted, oldest first. Reading it is audited',
    route: { method: 'GET', path: '/v1/terminals/:id/record' },
    right: 'administer',
    input: recordRequest,
    output: pageOf(recordPart),
    async handler({ db, actor }, request) {
      const { id } = await getTerminal(db, request.id);
      const details = { terminal: id, after: request.after };
      await recordAudit(db, { userId: actor.id, operation: 'read-terminal-record', result: 'done', details });
      return readTerminalRecord(db, request);
    },
  }),
  defineOperation({
    name: 'close-terminal',
    description: "Close one of your terminals (admins can close any user's). Its record is kept",
    route: { method: 'POST', path: '/v1/terminals/:id/close' },
    right: 'use-terminal',
    input: byId,
    output: z.void(),
    handler: ({ db, actor }, { id }) => requestClose(db, actor, id),
  }),
];

export function mount(router: Router, { services, document, urlInput, ...tools }: RouteTools): void {
  const route = { method: 'GET', path: '/v1/terminals/connect' } as const;
  const right = 'use-terminal';
  const input = z.object({
    node: objectRef,
    cols: size.shape.cols.default(80),
    rows: size.shape.rows.default(24),
  });
  const description =
    'A WebSocket to a terminal on a node that you control. features/terminals/README.md has its messages';
  document({ name: 'open-terminal', description, route, right, input, output: z.void() });

  router.get(route.path, async (request, response) => {
    // The same-origin policy does not protect a WebSocket, so check the origin for every kind of credential.
    refuseCrossSite(request);
    const { actor } = await tools.authenticate(request, response, right);
    const { node, cols, rows } = urlInput(request, input);
    await acceptWebSocket(request, response, (socket) => {
      void holdTerminal(services, socket, {
        actor,
        node,
        size: { cols, rows },
        address: request.ip,
        reauthenticate: () => authenticate(services.db, request, right),
      });
    });
  });
}
