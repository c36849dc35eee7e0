import { z } from 'zod';
import type { Vault } from '../../core/access/vault';
import { Refusal } from '../../core/common/errors';
import { secureUrl } from '../../core/messages/destinations';
import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';

/** Published when the app is set up, changed or removed. */
export const SLACK_TOPIC = 'slack';

/** How often the process that holds the socket reports that it is connected. */
export const BEAT_MS = 10_000;

const token = (prefix: string, what: string): z.ZodOptional<z.ZodString> =>
  z
    .string()
    .trim()
    .max(500)
    .regex(new RegExp(`^${prefix}[\\w-]+$`), `must be ${what}, which begins with ${prefix}`)
    .optional()
    .describe('Left out, the stored one is kept');

export const appInput = z.strictObject({
  appToken: token('xapp-', 'an app-level token'),
  botToken: token('xoxb-', 'a bot token'),
  apiUrl: secureUrl.default('https://slack.com/api/'),
  openChannels: z
    .array(
      z
        .string()
        .trim()
        .regex(/^[CG][A-Z0-9]{2,30}$/, "must be a channel's ID, such as C0123456789, not its name"),
    )
    .max(200)
    .default([])
    .describe('Channels in which a mention is answered for all to read'),
});

export interface Credentials {
  apiUrl: string;
  appToken: string;
  botToken: string;
}

export interface Workspace {
  teamId: string;
  team: string;
  botUserId: string;
}

export type SlackApp = Credentials & Workspace;

const appView = z.object({
  team: z.string(),
  apiUrl: z.string(),
  openChannels: z.array(z.string()),
  connected: z.boolean(),
  socketError: z.string().nullable(),
  postError: z.string().nullable().describe('Why the latest message was not sent, if it was not'),
  queued: z.int(),
});

export const slackView = z.object({ app: appView.nullable() });

export async function describeApp(db: Db): Promise<z.output<typeof slackView>> {
  const app = await db.first<z.output<typeof appView>>`
    select team, api_url, open_channels, socket_error, post_error,
      coalesce(connected_at > now() - make_interval(secs => ${(3 * BEAT_MS) / 1000}), false) as connected,
      (select count(*) from deliveries where slack_post_id is not null and state = 'queued') as queued
    from slack_app`;
  return { app: app ?? null };
}

export async function loadApp(db: Db, vault: Vault): Promise<SlackApp | undefined> {
  // `nocturne reset-key` empties the tokens, and keeps the rest.
  const row = await db.first<Workspace & { apiUrl: string; tokens: Buffer }>`
    select team_id, team, bot_user_id, api_url, tokens from slack_app where tokens <> ''`;
  if (!row) return undefined;
  const { tokens, ...rest } = row;
  return { ...rest, ...vault.open<Omit<Credentials, 'apiUrl'>>(tokens) };
}

/** A stored token is only ever sent to the URL that it was entered for. */
export async function withTokens(
  db: Db,
  vault: Vault,
  input: z.output<typeof appInput>,
): Promise<Credentials> {
  const stored = await loadApp(db, vault);
  const kept = stored?.apiUrl === input.apiUrl ? stored : undefined;
  const { apiUrl, appToken = kept?.appToken, botToken = kept?.botToken } = input;
  const why = stored ? 'give it again, since the address has changed' : 'is required';
  if (!appToken) throw new Refusal('invalid', `appToken: ${why}`);
  if (!botToken) throw new Refusal('invalid', `botToken: ${why}`);
  return { apiUrl, appToken, botToken };
}

export function saveApp(db: Db, vault: Vault, app: SlackApp, openChannels: string[]): Promise<void> {
  const { teamId, team, botUserId, apiUrl, appToken, botToken } = app;
  return db.transaction(async (tx) => {
    await tx.serialize(SLACK_TOPIC);
    await tx.run`delete from slack_app where team_id <> ${teamId}`;
    await tx.run`
      insert into slack_app (team_id, team, bot_user_id, api_url, tokens, open_channels)
      values (${teamId}, ${team}, ${botUserId}, ${apiUrl}, ${vault.seal({ appToken, botToken })}, ${openChannels})
      on conflict (team_id) do update set team = excluded.team, bot_user_id = excluded.bot_user_id,
        api_url = excluded.api_url, tokens = excluded.tokens, open_channels = excluded.open_channels`;
    await publish(tx, SLACK_TOPIC);
  });
}

export async function removeApp(tx: Db): Promise<void> {
  await tx.run`delete from slack_app`;
  await publish(tx, SLACK_TOPIC);
}

/** Returns true the first time that a key is seen. The key is remembered only if the transaction commits. */
export async function isNew(tx: Db, key: string): Promise<boolean> {
  const added = await tx.run`
    insert into slack_handled (key, team_id) select ${key}, team_id from slack_app on conflict do nothing`;
  return added > 0;
}
