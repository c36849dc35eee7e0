import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { shellQuoted } from '../../../core/common/text';

/**
 * The POSIX sh that edits a file and restores it. The original is kept as a hard link in a private folder beside the
 * file. Moving that back restores its bytes, mode, owner and attributes, also on a full disk and without Nocturne.
 */

/** A plan's edit of one file on one node. Secrets stand in it as placeholders and references. */
export interface FileEdit {
  nodeId: number;
  path: string;
  sudo: boolean;
  /** The mode, owner and checksum of the file that the diff was made from, or `missing`. */
  state: string;
  diff: string;
  mode: string;
  /** The new text, as ranges of the original's bytes and as text. The file's other lines never leave the host again. */
  pieces: (string | { start: number; length: number })[];
  /** Unique, and not known to whoever wrote the file. */
  key: string;
}

export const MISSING = 'missing';

const STATE = `state() {
  if [ "$(readlink -f "$file")" != "$file" ]; then echo elsewhere
  elif [ -f "$file" ]; then echo "$(stat -c '%a %u:%g' "$file") $(sha256sum <"$file" | cut -c 1-64)"
  elif [ -e "$file" ]; then echo special
  else echo ${MISSING}; fi
}`;

/** The script goes to standard input, because sudo writes its arguments to the system log. */
function onFile({ path, sudo, key }: Pick<FileEdit, 'path' | 'sudo' | 'key'>, lines: string[]): string {
  const end = `END_${createHash('sha256').update(key).digest('hex').slice(0, 16)}`;
  const folder = posix.join(posix.dirname(path), `.nocturne-${key}~`);
  const names = `file=${shellQuoted(path)} folder=${shellQuoted(folder)}`;
  return [`${sudo ? 'sudo ' : ''}sh -e <<'${end}'`, names, ...lines, end].join('\n');
}

/** Succeeds if the login can replace the file and keep its owner without sudo. */
export function ownershipScript(path: string): string {
  const [file, folder] = [shellQuoted(path), shellQuoted(posix.dirname(path))];
  return `[ "$(id -u)" = 0 ] || { [ -w ${folder} ] && { [ ! -e ${file} ] || { [ -O ${file} ] && [ -G ${file} ]; }; }; }`;
}

export function readScript(file: Pick<FileEdit, 'path' | 'sudo' | 'key'>, maxBytes: number): string {
  return onFile(file, [
    STATE,
    'printf "\\nreal: %s\\nstate: %s\\ntext: " "$(readlink -f "$file")" "$(state)"',
    `[ ! -f "$file" ] || head -c ${maxBytes} "$file" | base64`,
  ]);
}

/** Fails unless the file is as it was when the diff was made. */
export function guardScript(edit: FileEdit): string {
  return onFile(edit, [
    STATE,
    `[ "$(state)" = ${shellQuoted(edit.state)} ] || { echo "$file is not the file that the diff was made from."; exit 1; }`,
  ]);
}

/** Whoever may write beside the file could put another folder in place of ours. */
const ENTER = 'cd "$folder"; [ -O . ]; [ "$(pwd -P)" = "$folder" ]';

export function writeScript(edit: FileEdit): string {
  const pieces = edit.pieces.map((piece) =>
    typeof piece === 'string'
      ? `printf %s ${shellQuoted(piece)} >>new`
      : `tail -c +${piece.start + 1} old | head -c ${piece.length} >>new`,
  );
  return onFile(edit, [
    `mkdir -m 700 "$folder"; ${ENTER}`,
    edit.state === MISSING ? ': >new; : >created' : 'ln "$file" old; cp -a old new; chmod u+w new; : >new',
    ...pieces,
    `chmod ${edit.mode} new; sync new; mv -f new "$file"`,
  ]);
}

/** It does nothing if the file was never replaced, or has been restored already. */
export function restoreScript(edit: FileEdit): string {
  return onFile(edit, [
    `[ -d "$folder" ] || exit 0; ${ENTER}`,
    '[ ! -e old ] || [ old -ef "$file" ] || mv -f old "$file"',
    '[ ! -e created ] || [ -e new ] || rm -f "$file"',
    'cd /; rm -rf "$folder"',
  ]);
}

export function cleanUpScript(edit: FileEdit): string {
  return onFile(edit, ['rm -rf "$folder"']);
}
