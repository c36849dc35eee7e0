import type { Device } from './rig/devices';

/** A change that the model will ask for. Its mark is in its command, and in no other. */
export interface Write {
  mark: string;
  devices: Device[];
  verdict: 'approve' | 'reject';
  /** The device on which its command runs and then fails. */
  failsOn?: string;
  /** When the approver first sent a yes. */
  releasedAt?: number;
  /** When it first reached a device. */
  arrivedAt?: number;
  /** The approvals for it on which the API acknowledged a decision. */
  approvalIds: number[];
}

export interface Job {
  name: string;
  kind: string;
  startedAt: number;
  /** The API has acknowledged it, and the model has yet to give its last reply. */
  inFlight: boolean;
  endedAt?: number;
  /** For a job that can rightly end in several ways. */
  outcome?: string;
  /** How its end differed from the one that it would have had with no faults. */
  problem?: string;
}

export interface Strike {
  kind: string;
  at: number;
  jobsInFlight: number;
  /** The marks of the writes that a device had received and not yet answered. */
  onTheWire: string[];
}

export function markIn(text: string) {
  return /mark-\d+-\d+/.exec(text)?.[0];
}

/** What the campaign did and saw for itself. The verdicts compare Nocturne's account with it. */
export class Journal {
  readonly jobs: Job[] = [];
  readonly writes = new Map<string, Write>();
  readonly onTheWire = new Set<string>();
  readonly strikes: Strike[] = [];
  /** What the API said that it made, such as `task 7`. */
  readonly created = new Set<string>();
  /** Each carries out a change, and fails if that is rejected or rolled back. */
  readonly tasksThatMayFail = new Set<number>();
  /** What went wrong outside any one job, such as a process that ended by itself. */
  readonly mishaps: string[] = [];

  writeIn(text: string) {
    return this.writes.get(markIn(text) ?? '');
  }

  /** Returns whether the fault counts. */
  noteStrike(kind: string, onTheWire = [...this.onTheWire]) {
    const jobsInFlight = this.jobs.filter(({ inFlight }) => inFlight).length;
    this.strikes.push({ kind, at: Date.now(), jobsInFlight, onTheWire });
    return jobsInFlight > 0;
  }
}
