import { z } from 'zod';
import { parseInput } from '../engine/gate/checks';
import { normalizeInput } from '../engine/gate/normalize-input';

/**
 * Throws if a reply, as the client would receive it, differs from its schema. A field that the schema lacks is a
 * difference too, and no schema means no reply. It does nothing unless NOCTURNE_TEST_CHECK_REPLIES is set, as it is in every test.
 */
export function checkReply(
  { name, output = z.void() }: { name: string; output?: z.ZodType },
  reply: unknown,
): void {
  if (!process.env.NOCTURNE_TEST_CHECK_REPLIES) return;
  try {
    parseInput(
      output,
      normalizeInput(output, reply === undefined ? undefined : JSON.parse(JSON.stringify(reply))),
    );
  } catch (error) {
    throw new Error(`The reply of ${name} does not match its output schema: ${(error as Error).message}`);
  }
}
