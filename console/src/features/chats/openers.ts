import { api } from '../../api/http';
import type { Subject } from '../../components/assistant';
import { gistOf } from '../../components/CallRow';

type Item = Exclude<Subject, { type: 'text' }>;

/** What others wrote is quoted, so that it does not read as the asker's own words. */
export function quote(...lines: (string | null)[]): string {
  return `${lines.filter(Boolean).join('\n').trim().replace(/^/gm, '> ')}\n\n`;
}

/**
 * A summary of the item goes into the message, so that the model can start without a skill. It can read the
 * rest by id.
 */
const OPENERS: Record<Item['type'], (item: Item) => Promise<string>> = {
  // These two become the chat's context instead.
  object: async () => '',
  incident: async () => '',
  alarm: async ({ id, label }) =>
    `${quote(label)}What is behind alarm ${id}, and what should be done about it?`,
  async observation({ id }) {
    const { object, title, body } = await api.call('get-observation', { id });
    return `${quote(object, title, body)}This is observation ${id}. Does it still hold, and what should be done?`;
  },
  async approval({ id }) {
    const call = await api.call('get-approval', { id });
    const asked = quote(`${call.function}: ${gistOf(call.arguments)}`);
    return `${asked}Without running it, tell me what this call would do and what could go wrong. It is approval ${id}.`;
  },
  async run({ id }) {
    const { state, explanation } = await api.call('get-run', { id });
    return `${quote(`Run ${id}: ${state}`, explanation)}What does this mean, and does it still hold?`;
  },
  async task({ id, label }) {
    const { state, explanation } = await api.call('get-task', { id });
    return `${quote(`${label}: ${state}`, explanation)}This is how task ${id} stands. What should happen next?`;
  },
  async operator({ id, label }) {
    const { currentFocus } = await api.call('get-operator', { id });
    return `${quote(label, currentFocus)}This operator is watching that. Is anything wrong there now?`;
  },
};

/** How a question about an item begins. */
export function openerFor(item: Item): Promise<string> {
  return OPENERS[item.type](item);
}
