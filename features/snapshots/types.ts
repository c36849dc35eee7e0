import type { Actor } from '../../core/access/actor';
import type { Vault } from '../../core/access/vault';
import type { Platform } from '../../core/platforms';
import type { NodeState, PartName } from '../../core/platforms/types/state';
import type { Db } from '../../core/store/db';

export type * from '../../core/platforms/types/host-state';
export type * from '../../core/platforms/types/network-state';
export type { NodeState, PartName };

/** Any `Context` is one. Only nodes that the actor may read are returned. */
export interface Reader {
  db: Db;
  vault: Vault;
  actor: Actor;
}

export interface Snapshot extends NodeState {
  nodeId: number;
  node: string;
  platform: Platform | null;
  /** When any part was last read. */
  takenAt: Date;
  /** When each part was last read, as an ISO time. A part that could not be read keeps its older data. */
  seenAt: Partial<Record<PartName, string>>;
}

/** Who or what made a change. */
export interface Author {
  /** `write` is a command in Nocturne's ledger, and `log` is a configuration-change line from the node. */
  kind: 'change' | 'write' | 'terminal' | 'log';
  /** The id of the change, the ledger entry or the terminal session. */
  id?: number;
  user?: string;
  /** Such as `change 12, for ana`. It starts with `possibly` if only the time fits. */
  summary: string;
}

/** One fact that differs between two snapshots of a node. */
export interface StateChange {
  id: number;
  nodeId: number;
  node: string;
  part: PartName;
  /** A setting is something that a person or a program sets. A state is usually the effect of something else. */
  nature: 'setting' | 'state';
  /** What it is about: an interface, peer, prefix, chain, unit or path, or the section of a configuration line. */
  component: string;
  /** Which fact of the component, such as `mtu`. For a configuration line or a firewall rule, it is its text. */
  key: string;
  /** Null if the fact is new. */
  before: string | null;
  /** Null if the fact is gone. */
  after: string | null;
  /** It happened between these two times. */
  lastSeenAt: Date;
  firstSeenAt: Date;
  by: Author | null;
}

export interface Refreshed {
  /** The latest snapshot of every target that has one, whether it is fresh or not. */
  snapshots: Snapshot[];
  /** The targets that gave nothing in time, and why. `late` is false if the node failed or refused. */
  stale: { nodeId: number; node: string; problem: string; late: boolean }[];
}
