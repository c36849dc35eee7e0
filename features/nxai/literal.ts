import { escapeForTerminal } from '../../core/common/escape';

const ZERO_WIDTH_SPACE = '\u200b';

/**
 * Matches the first character of anything that Rich would not print unchanged: a tag, a backslash before a bracket (the
 * client may add a bracket after the text), or an emoji name, such as the `:ab:` in a MAC address.
 */
const MARKUP = /\[(?=[a-z#/@])|\\(?=\[|$)|:(?=[^\s:]+:)/g;

/**
 * Text that nxai shows unchanged. At a terminal it reads Rich markup and with --plain it does not, and the
 * server cannot tell which. Rich's own escape would add backslashes to a command under --plain.
 */
export function nxaiLiteral(text: string): string {
  return escapeForTerminal(text).replace(MARKUP, `$&${ZERO_WIDTH_SPACE}`);
}
