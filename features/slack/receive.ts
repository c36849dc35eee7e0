import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import type { Context } from '../../engine/gate/operation';
import { acknowledgeIncident } from './acknowledge';
import { isNew, type Workspace } from './app';
import { outdateCards } from './cards';
import { clickPayload, takeClick } from './clicks';
import { messageEvent, takeMessage } from './messages';
import { queueNote, type SlackOrigin } from './posts';
import { typedText } from './text';

const eventPayload = z.object({ team_id: z.string(), event: messageEvent });

/** Acts on an envelope's payload. When this returns, all its effects are stored in Postgres. */
export async function receive(
  services: Omit<Context, 'actor'>,
  app: Workspace,
  payload: unknown,
): Promise<void> {
  const { db } = services;
  const { team_id: teamId, event } = eventPayload.safeParse(payload).data ?? {};
  if (event && teamId === app.teamId && event.user !== app.botUserId) {
    const { user: member, channel, ts, thread_ts: threadTs } = event;
    const message = { member, channel, ts, threadTs, text: typedText(event.text, app.botUserId) };
    // The key is not the event's id, because one message can arrive as two events: a mention and a direct message.
    await actOnce(db, `message ${channel} ${ts}`, message, (tx) =>
      takeMessage({ ...services, db: tx }, message),
    );
  }

  const click = clickPayload.safeParse(payload).data;
  if (click?.teamId === app.teamId) {
    await actOnce(db, `click ${click.member} ${click.ts}`, click, (tx) =>
      click.verb === 'acknowledge'
        ? acknowledgeIncident(tx, click)
        : takeClick({ ...services, db: tx }, click),
    );
    // If it was refused, the policy may have changed since the card was written.
    if (click.verb !== 'acknowledge') await outdateCards(db, click.subjectId);
  }
}

function actOnce(db: Db, key: string, origin: SlackOrigin, act: (tx: Db) => Promise<void>): Promise<void> {
  return db.transaction(async (tx) => {
    if (!(await isNew(tx, key))) return;
    await tx.run`savepoint acting`;
    try {
      await act(tx);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      await tx.run`rollback to savepoint acting`;
      await queueNote(tx, origin, error.message);
    }
  });
}
