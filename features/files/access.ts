import { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { shellQuoted } from '../../core/common/text';
import { describeEndpoints } from '../../core/devices';
import { classify } from '../../core/devices/policy';
import { findNode, type ObjectRef, objectRef } from '../../core/estate/objects';
import type { CallContext, Context, SendResult, Target } from '../../engine/gate/operation';
import { isDeclined, RemoteFiles } from './remote';
import { absolutePath, normalise, rootFor, rootsOf } from './roots';

export const filePath = absolutePath.transform(normalise);
export const place = z.object({ node: objectRef.describe('Name, address or id'), path: filePath });

/** Checks what can be checked without the node. Symbolic links are checked after connecting. */
export async function targetFor(
  { db, actor }: Context,
  ref: ObjectRef,
  paths: string[],
  changing: boolean,
): Promise<Target> {
  const { id, name, platform } = await findNode(db, actor, ref);
  if (platform !== 'linux')
    throw new Refusal(
      'invalid',
      `Files can be reached only on Linux, and ${name} is ${platform ?? 'of no known platform'}`,
    );
  const roots = await rootsOf(db, id);
  for (const path of paths) rootFor(roots, path, changing);
  return { id, name, platform, endpoint: (await describeEndpoints(db, [id])).get(id) };
}

/**
 * Returns why the path is sensitive, if the command policy knows it as a location of private keys or password hashes.
 */
export function whySensitive(path: string): string | undefined {
  const verdict = classify('linux', `cat ${shellQuoted(path)}`);
  return verdict.class === 'read-only' ? undefined : verdict.reason;
}

/**
 * Opens the target's files through the gate. A refusal by the node or the root folders is a result, not an
 * interruption.
 */
export function withFiles(
  context: CallContext,
  work: (files: RemoteFiles, claim: () => Promise<void>) => Promise<string>,
): Promise<SendResult> {
  const target = requireFound(context.assessment.targets?.[0], 'The node');
  return context.send(target, async (claim, signal) => {
    const roots = await rootsOf(context.db, target.id);
    let claimed = false;
    return context.devices.withSftp(target.id, { signal, claim }, async (sftp, beforeWrite) => {
      const claimOnce = async (): Promise<void> => {
        await beforeWrite();
        claimed = true;
      };
      try {
        return { ok: true, text: await work(new RemoteFiles(sftp, roots), claimOnce) };
      } catch (error) {
        if (!isDeclined(error) && !(error instanceof Refusal)) throw error;
        if (claimed) return { ok: false, text: `Nothing was changed: ${error.message}` };
        throw error instanceof Refusal
          ? error
          : new Refusal('conflict', `${target.name} answered: ${error.message}`);
      }
    });
  });
}
