import { local } from './activities';
import { followPlan } from './follow-plan';

/** Runs each turn of a chat as a child. Between turns it ends, so an idle chat costs nothing. */
export function chat(chatId: number): Promise<void> {
  return followPlan(chatId, local.advanceChat);
}
