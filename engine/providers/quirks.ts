import { kindOf, ServerError } from './failures';
import type { ModelRequest } from './types';

/**
 * Request features that some servers or models refuse, recognised by the error text. A table of model names
 * would soon be out of date, so a refused request is sent again without the feature.
 */
const QUIRKS = {
  'no-stream-options': /stream_options|include_usage/,
  'no-streaming':
    /tools with stream|verified to stream|streaming is not supported|'stream' does not support/i,
  'no-sampling': /temperature|top_p/i,
  'no-cache-hints': /cache_control|prompt_cache_key/,
  'no-reasoning-with-tools': /reasoning_effort/,
  'no-encrypted-reasoning': /encrypted content is not supported|reasoning\.encrypted_content/i,
  'alternating-roles': /role 'user' after role 'tool'|roles must alternate/i,
  'other-output-limit': /max_completion_tokens/,
  'no-native': /signature|encrypted[_ ]content|reasoning_(content|details)|`thinking`/i,
};

export type Quirk = keyof typeof QUIRKS;

/** The quirks that a refusal may be about. */
export function quirksBehind(error: unknown): Quirk[] {
  if (!(error instanceof ServerError) || kindOf(error) === 'overflow') return [];
  if (error.status !== 400 && error.status !== 422 && error.status !== 500) return [];
  return (Object.keys(QUIRKS) as Quirk[]).filter((quirk) => QUIRKS[quirk].test(error.message));
}

/**
 * Whether to remember a quirk for the model. A refused signature or a temperature above 1 concerns only one
 * request.
 */
export function isLasting(quirk: Quirk, { temperature = 0 }: ModelRequest): boolean {
  return quirk !== 'no-native' && !(quirk === 'no-sampling' && temperature > 1);
}
