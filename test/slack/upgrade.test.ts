import { Database } from '../../core/store/db';
import { migrate, readMigrations } from '../../core/store/migrate';
import { json } from '../../core/store/sql';
import { slackContentOf } from '../../features/slack/blocks';
import { sendNext, timeToNextPost } from '../../features/slack/send';
import { webClient } from '../../features/slack/web';
import { createDatabase } from '../support/database';
import { startWorkspace, TOKENS } from './workspace';

test('messages that version 0.1.0 had queued are sent in order, and those that it had sent are not', async () => {
  const { url, drop } = await createDatabase();
  const db = Database.open(url);
  const slack = await startWorkspace();
  try {
    await db.run`create table migrations (name text primary key, applied_at timestamptz not null default now())`;
    for (const { name, text } of (await readMigrations()).filter(({ name }) => name < '251')) {
      await db.runScript(text);
      await db.run`insert into migrations (name) values (${name})`;
    }
    await db.run`
      insert into slack_app (team_id, team, bot_user_id, api_url, tokens, open_channels)
      values ('TLAB', 'Lab', 'UBOT', ${slack.apiUrl}, '', '{}')`;
    for (const text of ['sent', 'first', 'second']) {
      await db.run`
        insert into slack_posts (team_id, member, content, attempts, due_at)
        values ('TLAB', 'U1', ${json(slackContentOf([{ text }]))}, 3, ${text === 'sent' ? null : new Date(0)})`;
    }

    await migrate(db);
    while (await sendNext(db, webClient(slack.apiUrl, TOKENS.botToken)));
    expect(slack.messages.map(({ words }) => words)).toEqual(['first', 'second']);
    expect(await timeToNextPost(db)).toBeUndefined();
  } finally {
    slack.close();
    await db.close().then(drop);
  }
});
