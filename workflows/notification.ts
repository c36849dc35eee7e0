import { remote } from './activities';
import { followPlan } from './follow-plan';

/** Sends one channel's queue, a notice at a time and at the pace that it allows, and ends when it is empty. */
export function notification(channelId: number): Promise<void> {
  return followPlan(channelId, remote.deliverNotice);
}
