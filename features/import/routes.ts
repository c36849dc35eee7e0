import type { Router } from 'express';
import { Refusal } from '../../core/common/errors';
import { readTextBody } from '../../core/http/text-body';
import type { RouteTools } from '../../engine/raw-routes';
import { importInventory, importOptions, importReport } from './import';

export function mount(router: Router, tools: RouteTools): void {
  tools.document({
    name: 'import-nodes',
    description:
      'Adds and updates nodes from a CSV file, an Ansible inventory or an OpenSSH config, sent as the body.',
    route: { method: 'POST', path: '/v1/import' },
    right: 'signed-in',
    consumes: ['text/plain'],
    input: importOptions,
    output: importReport,
  });
  router.post('/v1/import', async (request, response) => {
    const context = await tools.authenticate(request, response, 'signed-in');
    const options = tools.urlInput(request, importOptions);
    if (request.is('multipart')) throw new Refusal('invalid', 'Send the file itself as the body, not a form');
    response.json(await importInventory(context, await readTextBody(request, response), options));
  });
}
