import { Refusal } from './errors';

/** UTF-16 that was read as UTF-8 has a NUL beside each letter, so redaction would find no secret in it. */
export function refuseUtf16(text: string): void {
  if (/(?:[ -~]\0){6}/.test(text)) throw new Refusal('invalid', 'The text is UTF-16. Save it as UTF-8.');
}
