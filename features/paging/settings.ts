import { z } from 'zod';
import { wakePaging } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';

export const pagingEnabled = defineSetting({
  name: 'Paging.Enabled',
  description: 'Whether critical and unhandled major alarms and observations are sent to the channels',
  question: 'Should Nocturne send critical alarms, and major ones that nobody handles, to your channels?',
  schema: z.boolean(),
  default: true,
  onChange: wakePaging,
});

const hold = defineSetting({
  name: 'Paging.Hold',
  description: 'Seconds that a critical alarm must last before anyone is paged',
  schema: z.int().min(0).max(3600),
  default: 30,
  onChange: wakePaging,
});

const majorAfter = defineSetting({
  name: 'Paging.MajorAfter',
  description: 'Seconds that a major alarm may stay unhandled before anyone is paged',
  schema: z.int().min(0).max(86_400),
  default: 900,
  onChange: wakePaging,
});

const followUp = defineSetting({
  name: 'Paging.FollowUpInterval',
  description: 'The shortest time between two notices about one storm, in seconds',
  schema: z.int().min(1).max(3600),
  default: 60,
  onChange: wakePaging,
});

export interface PagingSettings {
  enabled: boolean;
  holdMs: number;
  majorAfterMs: number;
  followUpMs: number;
}

export async function readPagingSettings(db: Db): Promise<PagingSettings> {
  return {
    enabled: await readSetting(db, pagingEnabled),
    holdMs: 1000 * (await readSetting(db, hold)),
    majorAfterMs: 1000 * (await readSetting(db, majorAfter)),
    followUpMs: 1000 * (await readSetting(db, followUp)),
  };
}
