import type { Severity } from '../../../core/estate/severity';

export type SubjectKind = 'alarm' | 'observation' | 'incident' | 'approval' | 'watch';

/** Something that a person can be paged about, as it is now. */
export interface Subject {
  id: number;
  status: 'open' | 'acknowledged' | 'recovered' | 'closed';
  severity: Severity;
  /** When it began, or last became more severe. */
  since: Date;
  /** A playbook is handling it until then. */
  handledUntil?: Date | null;
  /** The person who acknowledged or closed it. */
  handler?: string | null;
  /** The channels that an event rule has already told about it. */
  toldChannelIds?: number[];
  /** A fix for it has been proposed, and waits for approval. */
  proposed?: boolean;
  /** It needs no page of its own, because an alarm or an open chat already reports it. */
  covered?: boolean;

  object: string | null;
  objectIds: number[];
  title: string;
  body: string;
  /** The text for a reader who can read every subtree in `sight`. */
  fullTitle?: string | null;
  fullBody?: string | null;
  sight?: number[] | null;
  link: string;
}

export function hasEnded({ status }: Subject): boolean {
  return status === 'recovered' || status === 'closed';
}
