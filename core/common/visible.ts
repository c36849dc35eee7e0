/** What a terminal would obey or hide: controls, bidi marks and other invisible characters. */
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Server text made safe for a terminal. Lines and tabs stay; the rest is spelt out as in JSON. */
export function visible(text: string): string {
  return text.replace(UNSEEN, (character) =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
}

/** Spells out every character that is not plain ASCII, since some pass for others and some cannot be seen. */
export function exact(command: string): string {
  return visible(command)
    .replace(/[^\n\t -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .replaceAll('\t', '\\t')
    .replaceAll('\n', '\\n\n');
}
