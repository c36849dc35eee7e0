import { pruneEstate } from '../../core/estate/retention';
import { cleanUpMessages } from '../../core/messages/clean-up';
import type { Db } from '../../core/store/db';
import { pruneAssetChanges } from '../../features/assets/change-log';
import { pruneVersions } from '../../features/files/versions';
import { pruneIncidents } from '../../features/incidents/retention';
import { pruneLogs } from '../../features/logs/segments';
import { pruneSamples } from '../../features/metrics/history';
import { pruneTerminals } from '../../features/terminals/terminals';
import { pruneOperators } from '../operators/retention';
import { pruneExpiredRecords } from './expired-records';
import { pruneHistory } from './history';

/** Every table that grows is pruned from here. Each subject keeps its rule beside its own SQL. */
export const RETENTION: ((db: Db) => Promise<unknown>)[] = [
  pruneEstate,
  pruneIncidents,
  pruneAssetChanges,
  pruneLogs,
  pruneOperators,
  pruneHistory,
  pruneExpiredRecords,
  pruneSamples,
  pruneVersions,
  pruneTerminals,
  cleanUpMessages,
];
