import type { Services } from '../core/gate/services';
import { deliverNext } from '../core/inbox/deliver';
import { sendNotice } from '../integrations/channels';
import type { Plan } from '../temporal/names';
import { activity } from './boundary';

export function deliverNotice(services: Services): (channelId: number) => Promise<Plan> {
  return activity(services, (_, channelId) => deliverNext({ ...services, send: sendNotice }, channelId));
}
