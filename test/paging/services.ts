import { z } from 'zod';
import { startReceiver } from '../messages/receiver';

export const ROUTING_KEY = 'a'.repeat(32);

const event = z.object({ routing_key: z.string().length(32), dedup_key: z.string().max(255) });
const pagerDutyEvent = z.discriminatedUnion('event_action', [
  event.extend({ event_action: z.enum(['acknowledge', 'resolve']) }),
  event.extend({
    event_action: z.literal('trigger'),
    payload: z.object({
      summary: z.string().min(1).max(1024),
      source: z.string().min(1),
      severity: z.enum(['critical', 'error', 'warning', 'info']),
      timestamp: z.iso.datetime().optional(),
      custom_details: z.object({}).optional(),
    }),
    links: z.array(z.object({ href: z.url() })).optional(),
  }),
]);

/** The Events API v2 as its manual describes it. Each entry of `alerts` has woken a person once. */
export async function startPagerDuty() {
  const alerts: { key: string; summary: string; state: string }[] = [];
  const receiver = await startReceiver(({ body, raw }) => {
    const { data } = pagerDutyEvent.safeParse(body);
    if (!data || Buffer.byteLength(raw) > 512_000) return { status: 400, text: '{"status":"invalid event"}' };
    const open = alerts.find(({ key, state }) => key === data.dedup_key && state !== 'resolved');
    if (data.event_action !== 'trigger') {
      if (open) open.state = data.event_action === 'resolve' ? 'resolved' : 'acknowledged';
    } else if (!open) alerts.push({ key: data.dedup_key, summary: data.payload.summary, state: 'triggered' });
    return { status: 202, text: JSON.stringify({ status: 'success', dedup_key: data.dedup_key }) };
  });
  return Object.assign(receiver, { alerts, states: () => alerts.map(({ state }) => state) });
}

const textRun = z.object({ type: z.literal('TextRun'), text: z.string().min(1) });
const card = z.object({
  type: z.literal('AdaptiveCard'),
  version: z.string().regex(/^1\.[2-5]$/),
  body: z.array(z.object({ type: z.literal('RichTextBlock'), inlines: z.array(textRun) })).min(1),
  actions: z.array(z.object({ type: z.literal('Action.OpenUrl'), url: z.url() })),
});
const teamsMessage = z.object({
  type: z.literal('message'),
  attachments: z
    .array(z.object({ contentType: z.literal('application/vnd.microsoft.card.adaptive'), content: card }))
    .min(1),
});

/** A Workflows webhook. It takes only Adaptive Cards, of 28 KB at most. */
export function startTeams() {
  return startReceiver(({ body, raw }) => {
    if (Buffer.byteLength(raw) > 28_000) return { status: 413 };
    return { status: teamsMessage.safeParse(body).success ? 202 : 400 };
  });
}
