import { Refusal } from '../../common/errors';
import { FOR_LINUX_SHELL } from '../linux-shell';

const MAX_LINES = 5000;
const MAX_LINE_LENGTH = 4000;
const ANSWER = /^@answer(?: +(.*))?$/i;
/** Control and invisible characters, except the non-joiner, which Persian spelling needs. */
const NOT_TEXT = /(?!\u200c)[\p{C}\p{Zl}\p{Zp}]/u;

export interface CommandLine {
  /** Counted from 1 in the command's text. */
  number: number;
  text: string;
  /** Typed only in reply to a question. */
  isAnswer: boolean;
}

/**
 * Splits a command into the lines to type. Refuses text that a device would take as other keystrokes.
 * `eightBits` allows text in any script, for a caller that first tests whether the device accepts it.
 */
export function parseCommand(command: string, { eightBits = false } = {}): CommandLine[] {
  const rows = command.split(/\r?\n/);
  if (rows.length > MAX_LINES)
    throw new Refusal('too-large', `A command may have ${MAX_LINES} lines at most`);
  const lines: CommandLine[] = [];
  for (const [index, row] of rows.entries()) {
    const text = row.trim();
    if (text === '') continue;
    const problem = problemWith(text, eightBits);
    if (problem)
      throw new Refusal('invalid', `Line ${index + 1} of the command ${problem}. Nothing was sent.`);
    const answer = ANSWER.exec(text);
    lines.push({ number: index + 1, text: answer ? (answer[1] ?? '') : text, isAnswer: answer !== null });
  }
  if (lines.length === 0) throw new Refusal('invalid', 'The command is empty');
  if (lines[0]?.isAnswer) throw new Refusal('invalid', '@answer must follow the line that asks the question');
  return lines;
}

function problemWith(text: string, eightBits: boolean): string | undefined {
  if (text.length > MAX_LINE_LENGTH) return `is longer than ${MAX_LINE_LENGTH} characters`;
  // The policy reads what follows this prefix as bash, so it must never be typed at a device's prompt.
  if (FOR_LINUX_SHELL.test(text))
    return 'starts with "linux:", which works only at the start of an SSH command for an FRR or Linux node';
  if (text.includes('?')) return 'holds "?", which a device takes as its help key';
  if (/^@answer/i.test(text) && !ANSWER.test(text))
    return 'must be "@answer", or "@answer" and a space and text';
  const key = [...text].find((char) =>
    eightBits ? NOT_TEXT.test(char) : Buffer.from(char).some(isEditingKey),
  );
  if (key === undefined) return undefined;
  const code = key.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
  return `holds the character U+${code}, which a device may take as a control key`;
}

/** A seven-bit line drops the top bit, which turns some bytes of UTF-8 into Enter or Ctrl-Z. */
function isEditingKey(byte: number): boolean {
  const key = byte & 0x7f;
  return key < 0x20 || key === 0x7f || key === 0x3f;
}
