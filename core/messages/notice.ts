import type { Severity } from '../estate/severity';
import type { Db } from '../store/db';
import { defineSetting, readSetting } from '../store/settings';
import { type ChannelDestination, optionalWebUrl } from './destinations';
import type { NewMessage } from './post';

const publicUrl = defineSetting({
  name: 'Server.PublicUrl',
  description: 'The address at which people open Nocturne, for the links in notifications and single sign-on',
  schema: optionalWebUrl,
  default: '',
});

/** The notices about one page share a key, so that a paging service can follow it from trigger to recovery. */
export interface PageStep {
  key: string;
  action: 'trigger' | 'acknowledge' | 'resolve';
  severity: Severity;
}

/** What a channel is given to send. */
export interface Notice {
  /** The same in every attempt. */
  id: string;
  type: NewMessage['type'];
  title: string;
  body: string;
  /** The item's path in the console, and its full URL if Server.PublicUrl is set. */
  link: string | null;
  url: string | null;
  createdAt: Date;
  page?: PageStep;
}

export type DeliveryAttempt =
  /** It may have been refused for some of its recipients. */
  | { sent: true; error?: string }
  /** The error names neither the destination nor its secret. */
  | { sent: false; error: string; permanent: boolean; retryAfterMs?: number };

export type SendNotice = (destination: ChannelDestination, notice: Notice) => Promise<DeliveryAttempt>;

/** Null unless Server.PublicUrl is set. */
export async function publicUrlOf(db: Db, path: string): Promise<string | null> {
  const base = await readSetting(db, publicUrl);
  return base ? new URL(base.replace(/\/$/, '') + path).href : null;
}

export async function withUrl(db: Db, notice: Omit<Notice, 'url'>): Promise<Notice> {
  return { ...notice, url: notice.link ? await publicUrlOf(db, notice.link) : null };
}
