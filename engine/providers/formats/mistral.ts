import type { Quirk } from '../quirks';
import { chat } from './chat';

const KNOWN_QUIRKS: Quirk[] = ['no-stream-options', 'alternating-roles', 'no-native'];

/** Chat Completions with stricter rules. Mistral reports usage without `stream_options`. */
export const mistral: typeof chat = {
  body: (request, target) =>
    chat.body(request, { ...target, quirks: new Set([...target.quirks, ...KNOWN_QUIRKS]) }),
  read: chat.read,
};
