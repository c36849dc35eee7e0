import { readFileSync } from 'node:fs';
import { Option } from 'commander';
import { textOfFile } from '../../../../core/common/utf8';

const VARIABLE = 'NOCTURNE_BACKUP_PASSPHRASE';

export function passphraseOption(): Option {
  return new Option('--passphrase-file <file>', `its first line is the passphrase; or set ${VARIABLE}`);
}

/** An empty one is refused, as a script whose secret went missing would otherwise write backups in the clear. */
export function givenPassphrase(file?: string): string | undefined {
  const passphrase =
    file === undefined ? process.env[VARIABLE] : textOfFile(file, readFileSync(file)).split('\n')[0];
  if (passphrase === '') throw new Error(`The passphrase in ${file ?? VARIABLE} is empty`);
  return passphrase;
}
