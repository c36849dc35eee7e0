import type { Vault } from '../access/vault';
import type { Bus } from '../store/bus';
import type { Db } from '../store/db';
import type { Leases } from '../store/leases';

/** What the transport needs from its process. */
export interface Store {
  db: Db;
  bus: Bus;
  leases: Leases;
  vault: Vault;
}
