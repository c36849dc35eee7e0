import type { ReactNode } from 'react';

/**
 * Characters that are invisible, look like a space or reorder text. The Braille blank is in no Unicode
 * class for these.
 */
const INVISIBLE = /(?![ \n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/u.source;
const LIKE_LATIN = /[\p{Script=Cyrillic}\p{Script=Greek}\p{Script=Armenian}]/u.source;
/** A letter of another alphabet inside a Latin word, where it can pass for a Latin one. `\n` is not a word. */
const LOOK_ALIKE = `(?<=(?<!\\\\)[a-zA-Z]${LIKE_LATIN}{0,20})${LIKE_LATIN}|${LIKE_LATIN}(?=${LIKE_LATIN}{0,20}[a-zA-Z])`;
const UNSEEN = new RegExp(`(${INVISIBLE}|${LOOK_ALIKE})`, 'u');
const NAMES: Record<string, string> = { '\t': 'TAB', '\r': 'CR', '\u001b': 'ESC' };

function nameOf(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return NAMES[character] ?? `U+${hex.padStart(4, '0')}`;
}

export function hasUnseen(text: string): boolean {
  return UNSEEN.test(text);
}

/** Text in the order in which it would be sent, with a name in place of each character that could mislead. */
export function Exact({ text }: { text: string }): ReactNode {
  const parts = text
    .split(UNSEEN)
    .map((part, index) => (index % 2 === 0 ? part : <mark key={index}>{nameOf(part)}</mark>));
  return <span className="exact">{parts}</span>;
}

/** Shows a command exactly. Lines are numbered, so that a wrapped line is not mistaken for two. */
export function Command({ text }: { text: string }): ReactNode {
  return (
    <ol className="command">
      {text.split('\n').map((line, index) => (
        <li key={index}>
          <Exact text={line} />
        </li>
      ))}
    </ol>
  );
}

/** A sentence that quotes commands in backticks. Markdown would also act on the `*` and `_` within them. */
export function Quoting({ text }: { text: string }): ReactNode {
  return text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 0 ? part : <Exact key={index} text={part} />));
}

/** Output as a device printed it, or data as JSON. */
export function Output({ value }: { value: unknown }): ReactNode {
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do
    <pre className="output" tabIndex={0}>
      {text || <span className="muted">No output</span>}
    </pre>
  );
}
