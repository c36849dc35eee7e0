import { Refusal } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { MAX_NODES } from '../import';
import type { SourceClient } from './client';

/** A node as any source describes it. */
export interface SourceNode {
  /** The source's own id, which stays the same when the node is renamed. */
  id: string;
  name: string;
  address?: string | null;
  /** The source's names for the node's operating system, most specific first. */
  platformNames: (string | null | undefined)[];
  site?: string | null;
  role?: string | null;
  /** The status as the source names it. Only an `active` node is managed. */
  status: string;
  /** The source lists the node but failed to describe it, so the node is not changed. */
  unread?: true;
}

export interface SourceEnd {
  /** Absent for a device that the source only knows by name. */
  nodeId?: string;
  name?: string | null;
  port?: string | null;
}

export type SourceLink = [SourceEnd, SourceEnd];

/** The list of nodes is always complete. Anything else that could not be read is listed in `problems`. */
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

/** For optional parts of a sync: a failure is added to `problems` and not thrown. */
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
