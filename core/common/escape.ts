/**
 * Characters that a terminal would interpret or hide: controls, bidi marks and other invisible characters.
 */
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/**
 * Everything except plain ASCII and the arrow in a change's checks, which cannot be confused with another
 * character.
 */
const UNUSUAL = /[^\n\t -~→]/g;

function escaped(text: string): string {
  return text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/**
 * Makes server text safe for a terminal. Newlines and tabs stay. Other invisible characters are escaped as in
 * JSON.
 */
export function escapeForTerminal(text: string): string {
  return text.replace(UNSEEN, escaped);
}

export function hasUnusualCharacters(command: string): boolean {
  return command.search(UNUSUAL) >= 0;
}

/**
 * Shows a command on one line, with unusual characters escaped, because they can be invisible or look like
 * others.
 */
export function escapeCommand(command: string): string {
  return command.replace(UNUSUAL, escaped).replaceAll('\t', '\\t').replaceAll('\n', '\\n');
}

/** Shows a command with numbered lines, so that a wrapped line cannot be mistaken for two lines. */
export function escapeCommandLines(command: string): string {
  const lines = command.split('\n').map(escapeCommand);
  if (lines.length === 1) return lines.join();
  const width = String(lines.length).length;
  return lines.map((line, index) => `${String(index + 1).padStart(width)}| ${line}`).join('\n');
}
