import type { Actor } from '../../core/access/actor';
import { shorten } from '../../core/common/text';
import type { Db } from '../../core/store/db';
import { getIncident } from './views';

const ALARMS = 10;
const COMMENTS = 3;
const TEXT_LENGTH = 1500;

/** A summary of the incident that is short enough for a prompt. It holds only what the actor can see. */
export async function summariseIncident(db: Db, actor: Actor, incidentId: number): Promise<object> {
  const {
    id,
    title,
    description,
    state,
    objectId,
    object,
    assignee,
    createdAt,
    alarmCount,
    alarms,
    comments,
  } = await getIncident(db, actor, incidentId);
  return {
    id,
    title,
    description: shorten(description, TEXT_LENGTH),
    state,
    objectId,
    object,
    assignee,
    createdAt,
    alarmCount,
    worstAlarms: alarms.slice(0, ALARMS),
    latestComments: comments
      .flatMap(({ author, aiGenerated, text }) =>
        text === null ? [] : [{ author, aiGenerated, text: shorten(text, TEXT_LENGTH) }],
      )
      .slice(-COMMENTS),
  };
}
