import basicAuth from 'basic-auth';
import type { Request, Response, Router } from 'express';
import { isIntakeOnly } from '../../core/access/tokens';
import { Refusal } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { bearerOf } from '../../core/http/authenticate';
import { toHttpError } from '../../core/http/errors';
import { readTextBody } from '../../core/http/text-body';
import type { Context } from '../../engine/gate/operation';
import type { RouteTools } from '../../engine/raw-routes';
import { ALERT_FORMATS, notice, Receiver, readBody, receipt } from './intake';
import { deliveryRecorder } from './senders';

const log = logger('intake');

const FORM = 'application/x-www-form-urlencoded';

export function mount(router: Router, tools: RouteTools): void {
  for (const format of ALERT_FORMATS) {
    const receiver = new Receiver(tools.services, format);
    const recordDelivery = deliveryRecorder(tools.services.db, format);
    const path = `/v1/intake/${format.name}` as const;
    tools.document({
      name: `send-${format.name}-alerts`,
      description: `Takes alerts in the ${format.name} format. The token may also be a Basic password, or ?token=.`,
      route: { method: 'POST', path },
      right: 'send-alerts',
      consumes: ['application/json', FORM],
      output: receipt,
    });
    router.post(path, async (request, response) => {
      const context = await authenticateSender(tools, request, response);
      const { alerts, fault } = await readRequest(context, receiver, request, response);
      const stored = await receiver.store(alerts);
      const { tokenId } = context.actor;
      if (tokenId) await recordDelivery(tokenId, { alerts, fault });
      if (fault) {
        log.warn(
          { format: format.name, userId: context.actor.id, reason: fault },
          'an alert could not be read',
        );
        throw new Refusal('invalid', `${fault}. The body is kept in an alarm.`);
      }
      response.json(stored);
    });
  }
}

/** Some senders can only do Basic authentication, and some cannot set a header at all. */
export async function authenticateSender(
  tools: RouteTools,
  request: Request,
  response: Response,
): Promise<Context> {
  const inUrl = typeof request.query.token === 'string' ? request.query.token : undefined;
  const token = inUrl ?? basicAuth(request)?.pass;
  if (token) request.headers.authorization = `Bearer ${token}`;
  const context = await tools.authenticate(request, response, 'send-alerts');
  if (inUrl && !isIntakeOnly(bearerOf(context))) {
    throw new Refusal('forbidden', 'Proxies log URLs, so a token in a URL must be narrowed to "send-alerts"');
  }
  return context;
}

/** Nobody reads a sender's log at night, so a body that is refused unread raises an alarm. */
async function readRequest(
  context: Context,
  receiver: Receiver,
  request: Request,
  response: Response,
): Promise<ReturnType<typeof readBody>> {
  const { format } = receiver;
  try {
    return readBody(format, {
      text: await readTextBody(request, response),
      isForm: Boolean(request.is(FORM)),
      senderId: bearerOf(context).token.id,
    });
  } catch (error) {
    const refusal = toHttpError(error);
    if (context.signal.aborted) throw refusal;
    const reason = await context.redact(refusal.message);
    log.error({ format: format.name, userId: context.actor.id, reason }, 'alerts were refused');
    const message = `Alerts from ${format.name} were refused, and are lost. ${reason}`;
    await receiver.store([notice(['refused', refusal.status], message)]);
    throw refusal;
  }
}
