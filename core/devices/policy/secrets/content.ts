/**
 * What a file or a stream is likely to hold, from the least secret to the most:
 * - `log`: messages or a listing, in which a word such as "password" is only prose.
 * - `config`: settings, a few of which may be secrets.
 * - `named`: secrets beside their names, where redaction finds them.
 * - `bare`: a secret with nothing beside it that shows it to be one.
 */
const CONTENTS = [undefined, 'log', 'config', 'named', 'bare'] as const;
export type ContentSecrecy = (typeof CONTENTS)[number];

export function mostSecret(contents: ContentSecrecy[]): ContentSecrecy {
  return contents.reduce((a, b) => (CONTENTS.indexOf(b) > CONTENTS.indexOf(a) ? b : a), undefined);
}

/** What is left once names may have been cut off from their values. */
export const stripped = (content: ContentSecrecy): ContentSecrecy => (content === 'named' ? 'bare' : content);

/** No pattern finds a secret in re-encoded text. */
export const encoded = (content: ContentSecrecy): ContentSecrecy =>
  content === 'config' ? 'bare' : stripped(content);
