import { Refusal } from '../../../core/common/errors';
import { shellQuoted } from '../../../core/common/text';
import { type CommandRule, classify } from '../../../core/devices/policy';
import type { Group } from '../fleet';
import type { PlannedFile } from '../plan';
import { holdsSecret, type SecretInfo, validateReferences } from '../secrets/references';

export function textsOf({ edits = [], content }: PlannedFile): string[] {
  return content === undefined ? edits.flatMap(({ find, replace }) => [find, replace]) : [content];
}

/** An edit shows the file and replaces it, so the command policy must allow both. */
export function validateFiles(
  { field, platform, plan: { files = [] } }: Group,
  rules: CommandRule[],
  secrets: SecretInfo[],
): void {
  for (const [index, file] of files.entries()) {
    const where = `${field}files.${index}`;
    if (platform !== 'linux') throw new Refusal('invalid', `${where}: Files can be edited only on Linux`);
    if (files.findIndex(({ path }) => path === file.path) < index)
      throw new Refusal('invalid', `${where}.path: Put all edits of ${file.path} in one item`);
    if (holdsSecret(file.path)) throw new Refusal('invalid', `${where}.path: It cannot hold a secret`);

    const writing = classify(platform, `sudo tee ${shellQuoted(file.path)}`, rules);
    if (writing.class === 'dangerous')
      throw new Refusal(
        'forbidden',
        `${where}.path: Blocked, and no approval can allow it. ${writing.reason}`,
      );
    const reading = classify(platform, `sudo cat ${shellQuoted(file.path)}`, rules);
    if (reading.class !== 'read-only' || reading.printsSecret)
      throw new Refusal(
        'forbidden',
        `${where}.path: A diff of this file cannot be shown. ${reading.printsSecret ? 'It is likely to hold only a secret.' : reading.reason}`,
      );
    validateReferences(where, textsOf(file).join('\n'), secrets);
  }
}
