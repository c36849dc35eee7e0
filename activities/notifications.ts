import { deliverNext } from '../core/messages/deliver';
import type { Services } from '../engine/gate/services';
import { sendNotice } from '../features/messages/channels';
import type { Plan } from '../temporal/names';
import { activity } from './boundary';

export function deliverNotice(services: Services): (channelId: number) => Promise<Plan> {
  return activity(services, (_, channelId) => deliverNext({ ...services, send: sendNotice }, channelId));
}
