import { Refusal } from '../../core/common/errors';
import { findMessage } from '../../core/messages/messages';
import { wakePaging } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { recordAudit } from '../../engine/gate/audit';
import { findIncident, setIncidentState } from '../incidents';
import type { Click } from './clicks';
import { linkOf, NOT_LINKED } from './links';
import { queueNote } from './posts';

/** Marks the incident of an escalation message as in progress, in the name of the user who clicked. */
export async function acknowledgeIncident(tx: Db, click: Click): Promise<void> {
  const actor = (await linkOf(tx, click.member))?.actor;
  if (!actor) throw new Refusal('unauthenticated', NOT_LINKED);
  const message = await findMessage(tx, actor, click.subjectId);
  const incidentId = Number(message?.link?.match(/^\/incidents\/(\d+)$/)?.[1]);
  if (!message || !incidentId || String(+message.createdAt) !== click.fingerprint) {
    throw new Refusal('not-found', 'That message has expired. Acknowledge the incident in Nocturne.');
  }
  const { incident } = await findIncident(tx, actor, incidentId);
  if (incident.state !== 'open')
    throw new Refusal('conflict', `Incident ${incidentId} is already ${incident.state}.`);
  await setIncidentState(tx, actor, incidentId, 'in-progress');
  await recordAudit(tx, {
    userId: actor.id,
    operation: 'set-incident-state',
    result: 'done',
    details: { id: incidentId, state: 'in-progress', via: 'Slack' },
  });
  await wakePaging(tx);
  await queueNote(tx, click, `Incident ${incidentId} is now in progress, and is not escalated further.`);
}
