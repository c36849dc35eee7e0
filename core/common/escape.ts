/** What a terminal would obey or hide: controls, bidi marks and other invisible characters. */
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** All but plain ASCII, and the arrow that Nocturne puts in a change's checks, which looks like no other character. */
const UNUSUAL = /[^\n\t -~→]/g;

function escaped(text: string): string {
  return text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Server text made safe for a terminal. Lines and tabs stay; the rest is spelt out as in JSON. */
export function escapeForTerminal(text: string): string {
  return text.replace(UNSEEN, escaped);
}

export function hasUnusualCharacters(command: string): boolean {
  return command.search(UNUSUAL) >= 0;
}

/** A command on one line, with unusual characters spelt out: some look like others, and some cannot be seen. */
export function escapeCommand(command: string): string {
  return command.replace(UNUSUAL, escaped).replaceAll('\t', '\\t').replaceAll('\n', '\\n');
}

/** A command on lines of its own. They are numbered, so that a wrapped line cannot be taken for two. */
export function escapeCommandLines(command: string): string {
  const lines = command.split('\n').map(escapeCommand);
  if (lines.length === 1) return lines.join();
  const width = String(lines.length).length;
  return lines.map((line, index) => `${String(index + 1).padStart(width)}| ${line}`).join('\n');
}
