import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { getApprovalGroup } from '../../engine/gate/approval-views';
import { recordAudit } from '../../engine/gate/audit';
import { decide } from '../../engine/gate/decisions';
import type { Services } from '../../engine/gate/operation';
import { fitsWhole, TICKET_FIELD } from './card';
import { fingerprintOf } from './cards';
import { linkOf, NOT_LINKED } from './links';

const action = z.object({
  action_id: z.enum(['approve', 'reject', 'acknowledge']),
  action_ts: z.string(),
  value: z.string().regex(/^\d{1,9}:/),
});

const field = z.object({ value: z.string().trim().max(100).nullish() });

export const clickPayload = z
  .object({
    type: z.literal('block_actions'),
    team: z.object({ id: z.string() }),
    user: z.object({ id: z.string() }),
    channel: z.object({ id: z.string() }),
    message: z.object({ thread_ts: z.string().optional() }),
    actions: z.tuple([action]),
    state: z.object({ values: z.record(z.string(), z.record(z.string(), field)) }).optional(),
  })
  .transform(({ team, user, channel, message, actions: [{ action_id, action_ts, value }], state }) => ({
    teamId: team.id,
    member: user.id,
    channel: channel.id,
    threadTs: message.thread_ts,
    ts: action_ts,
    verb: action_id,
    /** The id of the approval, or of the message that is acknowledged. */
    subjectId: Number.parseInt(value, 10),
    fingerprint: value.slice(value.indexOf(':') + 1),
    ticket: state?.values[TICKET_FIELD]?.[TICKET_FIELD]?.value || undefined,
  }));
export type Click = z.output<typeof clickPayload>;

/** Decides as the user who clicked, even if the card was sent to someone else. A Refusal is shown to that user. */
export async function takeClick({ db, redact }: Services, click: Click): Promise<void> {
  const { subjectId: id, verb } = click;
  const actor = (await linkOf(db, click.member))?.actor;
  if (!actor) throw new Refusal('unauthenticated', NOT_LINKED);
  const group = await getApprovalGroup(db, actor, id);
  if ((await fingerprintOf(db, id)) !== click.fingerprint) {
    throw new Refusal(
      'conflict',
      `That message does not show what approval ${id} is for. Decide it in Nocturne.`,
    );
  }
  if (verb === 'approve' && !fitsWhole(group)) {
    throw new Refusal('too-large', `Approval ${id} is too long to show whole. Approve it in Nocturne.`);
  }
  const ticket = click.ticket && (await redact(click.ticket));
  const pending = group.filter(({ state }) => state === 'pending').map((approval) => approval.id);
  // Rejecting one rejects the rest. If none is pending, `decide` refuses and says who decided.
  const [first = id, ...rest] = pending;
  for (const approvalId of verb === 'approve' ? [first, ...rest] : [first]) {
    await decide(
      db,
      actor,
      approvalId,
      verb === 'approve' ? { state: 'approved', ticket } : { state: 'rejected' },
    );
    await recordAudit(db, {
      userId: actor.id,
      operation: `${verb}-call`,
      result: 'done',
      details: { id: approvalId, via: 'Slack' },
    });
  }
}
