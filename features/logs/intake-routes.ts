import type { Request, Router } from 'express';
import pLimit from 'p-limit';
import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { readTextBody } from '../../core/http/text-body';
import type { RouteTools } from '../../engine/raw-routes';
import { authenticateSender } from '../alerts';
import { exactFilters } from './filter';
import { readBulkBody, readLogBody } from './intake/bodies';
import { arrivalFrom, Pipeline } from './intake/pipeline';
import type { LogFields } from './intake/records';

const MAX_WAITING = 200;
const BULK = '/v1/intake/logs/elasticsearch';
/** Beats use this version to choose their dialect of the bulk format. */
const BULK_VERSION = '8.11.0';

const defaults = z.object({
  host: exactFilters.describe('For records that name no host'),
  app: exactFilters.describe('For records that name no service'),
  token: z.string().optional(),
});

export function mount(router: Router, tools: RouteTools): void {
  const pipeline = new Pipeline(tools.services);
  // Writes are serialized anyway. More at once would only fill the connection pool with waiting requests.
  const inTurn = pLimit(2);

  async function store(
    request: Request,
    records: LogFields[],
    fallback?: Omit<z.output<typeof defaults>, 'token'>,
  ): Promise<void> {
    if (records.length === 0) return;
    if (inTurn.pendingCount >= MAX_WAITING)
      throw new Refusal('unavailable', 'Too many logs are waiting. Try again.');
    const arrival = arrivalFrom(request.ip);
    const batch = records.map((record) => ({ ...arrival, record, fallback }));
    await inTurn(async () => (await pipeline.prepare(batch))());
  }

  tools.document({
    name: 'send-logs',
    description: 'Takes Windows events and other logs: a JSON object or list, JSON lines, or lines of text.',
    route: { method: 'POST', path: '/v1/intake/logs' },
    right: 'send-alerts',
    consumes: ['application/json', 'application/x-ndjson', 'text/plain'],
    input: defaults,
    output: z.object({ stored: z.int() }),
  });
  router.post('/v1/intake/logs', async (request, response) => {
    await authenticateSender(tools, request, response);
    const { host, app } = tools.urlInput(request, defaults);
    const records = readLogBody(await readTextBody(request, response), Boolean(request.is('json')));
    await store(request, records, { host, app });
    response.json({ stored: records.length });
  });

  tools.document({
    name: 'greet-beats',
    description: 'What Winlogbeat asks for before it sends',
    route: { method: 'GET', path: BULK },
    right: 'send-alerts',
  });
  router.get(BULK, async (request, response) => {
    await authenticateSender(tools, request, response);
    response.json({ name: 'nocturne', version: { number: BULK_VERSION } });
  });

  tools.document({
    name: 'send-logs-in-bulk',
    description: "Takes logs in Elasticsearch's bulk format, as Winlogbeat has no plain HTTP output.",
    route: { method: 'POST', path: `${BULK}/_bulk` },
    right: 'send-alerts',
    consumes: ['application/x-ndjson'],
  });
  router.post(`${BULK}/_bulk`, async (request, response) => {
    await authenticateSender(tools, request, response);
    const { actions, records } = readBulkBody(await readTextBody(request, response));
    await store(request, records);
    response.json({ errors: false, items: actions.map((action) => ({ [action]: { status: 201 } })) });
  });
}
