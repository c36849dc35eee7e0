import { type Command, Option } from 'commander';
import { printResult } from '../../../cli/client/output';
import { promptUser } from '../../../cli/client/prompt';
import { dataOption } from '../../../cli/server/options';
import type { Quarantined } from '../quarantine';
import { exitWhenInterrupted } from './archive/interrupt';
import { givenPassphrase, passphraseOption } from './archive/passphrase';

interface Options {
  data: string;
  passphraseFile?: string;
  replace?: true;
  check?: true;
  showKey?: true;
  json?: true;
}

export function define(command: Command): void {
  command
    .description(
      'restore a backup, and hold its unfinished work until a person releases it; stop Nocturne first',
    )
    .argument('<file>')
    .addOption(dataOption())
    .addOption(passphraseOption())
    .option('--replace', 'overwrite an existing installation')
    .addOption(new Option('--check', 'only check that the file is not damaged').conflicts('replace'))
    .addOption(new Option('--show-key', 'only print its secret key').conflicts(['replace', 'check']))
    .option('--json', 'print JSON')
    .action(restore);
}

async function restore(file: string, options: Options): Promise<void> {
  const { readBackup } = await import('./archive/archive.js');
  const backup = await readBackup(
    file,
    async () => givenPassphrase(options.passphraseFile) ?? askPassphrase(),
  );
  const { version, takenAt, postgres } = backup.manifest;
  if (options.showKey) {
    if (!backup.key) throw new Error(`${file} was taken without the secret key`);
    const key = backup.key.toString('hex');
    return printResult(options, { key }, key);
  }
  if (options.check) {
    const summary = `${file} is whole. Nocturne ${version} took it at ${takenAt}, from Postgres ${postgres}.${backup.key ? '' : ' It holds no secret key.'}`;
    return printResult(options, { version, takenAt, postgres }, summary);
  }

  exitWhenInterrupted();
  const { restoreBackup } = await import('./archive/restore.js');
  const installation = { env: process.env, dataDir: options.data };
  const outcome = await restoreBackup(installation, backup, { replace: options.replace === true });
  const lines = [
    `Restored the backup of ${takenAt}.`,
    ...(outcome ? describe(outcome) : []),
    !backup.key &&
      'The backup holds no secret key. Start Nocturne with the key that it had, or run `nocturne reset-key`.',
    'Start Nocturne, log in again, and see `nocturne hold list`.',
  ];
  printResult(options, { takenAt, ...outcome }, lines.filter(Boolean).join('\n'));
}

function describe(outcome: Quarantined): (string | false)[] {
  const { held, approvalsVoided, outcomesUnknown, carriedOver, tokensSuspended, hasAdmin } = outcome;
  return [
    `Runs and tasks held: ${held}. Approvals voided: ${approvalsVoided}. Outcomes unknown: ${outcomesUnknown}.`,
    carriedOver
      ? `Revocations carried over from the database that was replaced: ${carriedOver.length}.`
      : 'There was no database of this installation to ask what was revoked after the backup. Check the users, passwords, rights and Slack links.',
    ...(carriedOver ?? []).map((sentence) => `- ${sentence}`),
    tokensSuspended > 0 &&
      `API tokens suspended: ${tokensSuspended}. See \`nocturne token list\`, then confirm or revoke each.`,
    !hasAdmin && 'No admin can log in. Run `nocturne reset-admin`.',
  ];
}

function askPassphrase(): Promise<string> {
  if (process.stdin.isTTY) return promptUser('Passphrase', { hidden: true });
  throw new Error('The backup is encrypted. Give --passphrase-file, or set NOCTURNE_BACKUP_PASSPHRASE.');
}
