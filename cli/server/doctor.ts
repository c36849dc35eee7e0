import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Connection } from '@temporalio/client';
import { messageOf } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { Database } from '../../core/store/db';
import { startPostgres, startTemporal } from '../../embedded';
import { toolOf } from '../../engine/loop/tools';
import { checkProvider } from '../../engine/providers/check';
import { type Config, loadConfig } from '../../engine/providers/config';
import { createModels } from '../../engine/providers/models';
import { createRegistry } from '../../features';
import { temporalOptionsFrom } from '../../temporal/connection';

export interface Finding {
  subject: string;
  ok: boolean;
  detail: string;
  fix?: string;
}
type Result = Omit<Finding, 'subject'>;

const OLDEST_POSTGRES = 14;

/** It changes nothing: servers that Nocturne would run itself are tried in a scratch folder. */
export async function runDiagnostics(
  configFile: string | undefined,
  env: NodeJS.ProcessEnv,
): Promise<Finding[]> {
  const scratch = mkdtempSync(join(tmpdir(), 'nocturne-doctor-'));
  const ownPostgres = async (): Promise<Result> => {
    const server = await startPostgres(scratch);
    return checkPostgres(server.url).finally(server.stop);
  };
  const ownTemporal = async (): Promise<Result> => {
    const server = await startTemporal(scratch);
    return checkTemporal({ TEMPORAL_ADDRESS: server.address }).finally(server.stop);
  };

  const { DATABASE_URL, TEMPORAL_ADDRESS } = env;
  const findings = await Promise.all([
    DATABASE_URL
      ? attempt(
          'Postgres',
          checkPostgres(DATABASE_URL),
          'Check DATABASE_URL, and that the database exists and is up.',
        )
      : attempt('Postgres (embedded)', ownPostgres()),
    TEMPORAL_ADDRESS
      ? attempt(
          'Temporal',
          checkTemporal(env),
          'Check TEMPORAL_ADDRESS and its TLS settings, and that TEMPORAL_NAMESPACE exists.',
        )
      : attempt('Temporal (embedded)', ownTemporal()),
    loadConfig(configFile, env)
      .then((config) => checkProviders(config, env))
      .catch((error) => attempt('Config', Promise.reject(error))),
  ]);
  rmSync(scratch, { recursive: true, force: true });
  return findings.flat();
}

function attempt(subject: string, check: Promise<Result>, fix?: string): Promise<Finding> {
  return check.then(
    (result) => ({ subject, ...result }),
    (error: unknown) => ({ subject, ok: false, detail: messageOf(error), fix }),
  );
}

async function checkPostgres(url: string): Promise<Result> {
  const db = Database.open(url);
  const { major, encoding, durable, mayCreate } = await db.one<{
    major: number;
    encoding: string;
    durable: boolean;
    mayCreate: boolean;
  }>`
    select current_setting('server_version_num')::integer / 10000 as major, current_setting('server_encoding') as encoding,
      current_setting('fsync') = 'on' and current_setting('synchronous_commit') <> 'off' as durable,
      has_schema_privilege(current_schema(), 'create') as may_create`.finally(() => db.close());

  const detail = `version ${major}, ${encoding}`;
  if (major < OLDEST_POSTGRES) return { ok: false, detail, fix: `Use version ${OLDEST_POSTGRES} or later.` };
  if (encoding !== 'UTF8') return { ok: false, detail, fix: "Create the database with ENCODING 'UTF8'." };
  if (!mayCreate)
    return {
      ok: false,
      detail,
      fix: 'Make this role the owner of the database, so that it can create tables.',
    };
  if (durable) return { ok: true, detail };
  return {
    ok: false,
    detail,
    fix: 'Turn fsync and synchronous_commit on, or a crash can make a change run twice.',
  };
}

async function checkTemporal(env: NodeJS.ProcessEnv): Promise<Result> {
  const { namespace, connection: options } = temporalOptionsFrom(env);
  const connection = await Connection.connect({ ...options, connectTimeout: '5s' });
  const { config } = await connection.workflowService
    .describeNamespace({ namespace })
    .finally(() => connection.close());
  const days = Math.round(Number(config?.workflowExecutionRetentionTtl?.seconds) / 86_400);
  return { ok: true, detail: `namespace ${namespace} keeps history for ${pluralize(days, 'day')}` };
}

async function checkProviders(config: Config, env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const { providers, source, warnings } = config;
  const detail = [`${pluralize(providers.length, 'provider')} from ${source}`, ...warnings].join('; ');
  if (providers.length === 0) {
    const advice = 'Providers that were added in the console are tested with `nocturne provider test`';
    return [{ subject: 'Config', ok: true, detail: `${detail}. ${advice}` }];
  }

  // One call to each provider needs no lease, and so no database.
  const models = createModels(config, { hold: (_key, _limit, signal, work) => work(signal) });
  const tools = createRegistry(env.NOCTURNE_SKILLS || undefined).functions.map(toolOf);
  const checks = providers.map(({ name }) => attempt(`Provider ${name}`, checkProvider(models, name, tools)));
  return [{ subject: 'Config', ok: true, detail }, ...(await Promise.all(checks))];
}
