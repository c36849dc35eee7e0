import { z } from 'zod';
import { formatMoney } from '../../core/common/money';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { defineSetting, readSetting } from '../../core/store/settings';
import { COST_LIMIT } from './admission';
import { currency } from './prices';

const DAY_MS = 86_400_000;
const WARN_AT = 0.8;

const dailyLimit = defineSetting({
  name: 'AI.DailyCostLimit',
  description:
    'The most that models may cost in a UTC day; 0 is unlimited. Admins are warned at 80%. At the limit, background work that needs a model waits',
  schema: z.number().min(0).max(1_000_000_000),
  default: 0,
  async onChange(tx) {
    await wake(tx, 'run', ...(await tx.column<number>`select id from runs where waits_for = ${COST_LIMIT}`));
    await wake(tx, 'operator', ...(await tx.column<number>`select id from operators where enabled`));
  },
});

export const AT_COST_LIMIT = `Models have cost all that ${dailyLimit.name} allows today. Tasks and operators continue at midnight UTC, or when the limit is raised.`;

export function msUntilMidnight(): number {
  return DAY_MS - (Date.now() % DAY_MS);
}

/** Undefined if there is no limit. */
async function spendingToday(db: Db): Promise<{ spent: number; limit: number } | undefined> {
  const limit = await readSetting(db, dailyLimit);
  if (limit === 0) return undefined;
  const [spent = 0] = await db.prepared.column<number>`
    select coalesce(sum(cost), 0) from model_usage where day = (now() at time zone 'UTC')::date`;
  return { spent, limit };
}

export async function isAtCostLimit(db: Db): Promise<boolean> {
  const today = await spendingToday(db);
  return today !== undefined && today.spent >= today.limit;
}

/** Tells admins when the day's cost nears the limit, and again when it reaches it. Each is said once for a day and a limit. */
export async function reportSpending(db: Db): Promise<void> {
  const today = await spendingToday(db);
  if (!today || today.spent < today.limit * WARN_AT) return;
  const isReached = today.spent >= today.limit;
  const unit = await readSetting(db, currency);
  const [spent, limit] = [formatMoney(today.spent, unit), formatMoney(today.limit, unit)];
  await db.transaction(async (tx) => {
    const isNew = await tx.run`
      insert into installation (name, value)
      values (${isReached ? 'cost-limit-reached' : 'cost-limit-near'}, ${`${new Date().toISOString().slice(0, 10)} ${today.limit}`})
      on conflict (name) do update set value = excluded.value where installation.value <> excluded.value`;
    if (!isNew) return;
    await postMessage(tx, {
      type: 'alert',
      title: `Models have cost ${spent} today, and the limit is ${limit}`,
      body: isReached
        ? `${AT_COST_LIMIT} Chats, scripts, playbooks, approved changes and paging go on.`
        : `At the limit (${dailyLimit.name}), tasks and operators will wait until midnight UTC.`,
      to: { right: 'administer' },
      link: '/agents/usage',
    });
  });
}
