import { Refusal } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { MAX_NODES } from '../import/inventory';
import type { SourceClient } from './client';

/** A node as any source describes it. */
export interface SourceNode {
  /** The source's own, which outlasts a change of name. */
  id: string;
  name: string;
  address?: string | null;
  /** What the source calls its operating system, the most telling name first. */
  platformNames: (string | null | undefined)[];
  site?: string | null;
  role?: string | null;
  /** In the source's own words. Only an `active` node is managed. */
  status: string;
  /** The source lists it but failed to describe it, so it is left as it is. */
  unread?: true;
}

export interface SourceEnd {
  /** Absent for a device that the source only knows by name. */
  nodeId?: string;
  name?: string | null;
  port?: string | null;
}

export type SourceLink = [SourceEnd, SourceEnd];

/** The list of nodes is whole, or there is no snapshot. What else could not be read is in `problems`. */
export interface Snapshot {
  nodes: SourceNode[];
  links: SourceLink[];
  problems: string[];
}

export interface Product {
  /** Makes a cheap request that needs the login, and says what it found. */
  test(client: SourceClient): Promise<string>;
  snapshot?(client: SourceClient): Promise<Snapshot>;
}

/** For a part that a sync can do without. */
export function orRecordProblem<Value>(
  problems: string[],
  reading: Promise<Value>,
): Promise<Value | undefined> {
  return reading.catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    problems.push(error.message);
    return undefined;
  });
}

export function refuseTooMany(count: number, noun = 'node', most = MAX_NODES): void {
  if (count > most) throw new Refusal('too-large', `A source may have ${pluralize(most, noun)} at most`);
}
