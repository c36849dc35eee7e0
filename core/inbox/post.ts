import type { Right } from '../access/actor';
import type { Db } from '../store/db';

export const MESSAGE_TYPES = ['informational', 'alert', 'approval-request'] as const;

export interface NewMessage {
  type: (typeof MESSAGE_TYPES)[number];
  /** The title and body must already be redacted. */
  title: string;
  body: string;
  /** These users and groups, and everyone with this right. */
  to: { principalIds?: number[]; right?: Right };
  /** Only those who can read all of these objects see the message. */
  objectIds?: number[];
  /** The item that it is about, as a path: `/approvals/7`. */
  link?: string;
}

export async function postMessage(db: Db, message: NewMessage): Promise<number> {
  const { type, title, body, to, objectIds = [], link } = message;
  const { id } = await db.one<{ id: number }>`
    insert into messages (type, title, body, recipient_ids, recipient_right, object_ids, link, expires_at)
    values (${type}, ${title}, ${body}, ${to.principalIds ?? []}, ${to.right}, ${objectIds}, ${link},
      now() + interval '7 days')
    returning id`;
  return id;
}
