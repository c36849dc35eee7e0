import { CTRL_C } from '../../core/devices/terminal/patterns';

export const CTRL_U = '\x15';
const CTRL_L = '\f';
const MAX_LENGTH = 4000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a paste is bracketed by escape sequences
const PLAIN_PASTE = /\x1b\[200~([ -~]*)\x1b\[201~/g;

/** Tracks the line that is being typed. `text` is undefined after any key whose effect is not certain. */
export class TypedLine {
  text: string | undefined = '';

  get isEmpty(): boolean {
    return this.text === '';
  }

  /** Returns the lines that these keys completed. Keys that are not pressed at a prompt may be read by any program. */
  press(keys: string, atPrompt: boolean): (string | undefined)[] {
    const ended: (string | undefined)[] = [];
    for (const key of keys.replace(PLAIN_PASTE, '$1')) {
      if (key === '\r' || key === '\n' || key === CTRL_C) {
        ended.push(key === CTRL_C && this.text !== undefined ? '' : this.text);
        this.text = '';
      } else if (this.text === '' && (!atPrompt || ended.length > 0)) {
        this.text = undefined;
      } else if (this.text !== undefined) {
        this.text = edited(this.text, key);
      }
    }
    return ended;
  }
}

function edited(text: string, key: string): string | undefined {
  if (key === '\x7f' || key === '\b') return text.slice(0, -1);
  if (key === CTRL_U) return '';
  if (key === CTRL_L) return text;
  return key >= ' ' && key <= '~' && text.length < MAX_LENGTH ? text + key : undefined;
}
