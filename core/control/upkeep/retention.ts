import { pruneAssetChanges } from '../../assets/change-log';
import { pruneEstate } from '../../estate/retention';
import { pruneVersions } from '../../files/versions';
import { cleanUpMessages } from '../../inbox/clean-up';
import { pruneIncidents } from '../../incidents/retention';
import { pruneLogs } from '../../logs/segments';
import { pruneSamples } from '../../metrics/history';
import type { Db } from '../../store/db';
import { pruneTerminals } from '../../web-terminal/terminals';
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
