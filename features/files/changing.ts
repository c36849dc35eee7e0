import { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import {
  type Assessment,
  type AssistantFunction,
  type CallContext,
  type Context,
  defineFunction,
  Failed,
} from '../../engine/gate/operation';
import { filePath, place, targetFor, withFiles } from './access';
import { applyEdits, diffForApproval, textEdits } from './edits';
import { MAX_FILE_BYTES, type RemoteFiles } from './remote';
import { openVersion, restoreSecrets } from './versions';

type Edit = z.output<typeof place> & { version?: number };

async function change(
  context: CallContext,
  work: (files: RemoteFiles, claim: () => Promise<void>) => Promise<void>,
): Promise<string | Failed> {
  const { ok, text } = await withFiles(context, (files, claim) => work(files, claim).then(() => 'Done.'));
  return ok ? text : new Failed(text);
}

/** A function that replaces a file's text. `edit` works on the text as the model saw it, with placeholders. */
function editing<Input extends z.ZodType<Edit>>(
  definition: Pick<AssistantFunction<Input>, 'name' | 'description' | 'input'>,
  edit: (seen: string, input: z.output<Input>) => string,
) {
  async function prepare(
    context: Context,
    nodeId: number,
    input: z.output<Input>,
  ): Promise<{ old?: string; next: string; seen: string; edited: string }> {
    const old =
      input.version === undefined ? undefined : await openVersion(context, nodeId, input.path, input.version);
    const seen = await context.redact(old ?? '');
    const edited = edit(seen, input);
    const next = await restoreSecrets(old ?? '', edited, context.conceal);
    if (Buffer.byteLength(next) > MAX_FILE_BYTES)
      throw new Refusal('too-large', 'The file would be larger than 1 MB');
    if (next === old) throw new Refusal('invalid', 'That would change nothing');
    return { old, next, seen, edited };
  }

  async function assess(context: Context, input: z.output<Input>): Promise<Assessment> {
    const target = await targetFor(context, input.node, [input.path], true);
    const { old, seen, edited } = await prepare(context, target.id, input);
    const diff = diffForApproval(seen, edited);
    const verb = old === undefined ? 'create' : 'write';
    const reason =
      old === undefined
        ? 'It creates a file.'
        : 'It changes a file, unless that has changed since it was read.';
    return {
      effect: 'write',
      reason,
      targets: [target],
      command: `${verb} ${input.path}\n${diff}`.trimEnd(),
      restoresSecrets: true,
    };
  }

  return defineFunction({
    ...definition,
    right: 'write-files',
    remote: true,
    effect: { assess },
    async handler(context, input) {
      const { old, next } = await prepare(
        context,
        requireFound(context.assessment.targets?.[0], 'The node').id,
        input,
      );
      return change(context, async (files, claim) => {
        const real = await files.locate(input.path, { changing: true, itself: old === undefined });
        const requireUnchanged = async (): Promise<void> => {
          const now = (await files.stat(real)) && (old === undefined ? 'exists' : await files.readText(real));
          if (now === old) return;
          throw new Refusal(
            'conflict',
            `${input.path} ${old === undefined ? 'exists' : 'has changed'}, so the approval is void. Read it, and ask again`,
          );
        };
        await requireUnchanged();
        await claim();
        await files.write(real, next, requireUnchanged);
      });
    },
  });
}

/** Defines a function that does one operation on some paths. It receives the real paths on the node. */
function managing<Input extends z.ZodType<z.output<typeof place> & { to?: string }>>(
  definition: Pick<AssistantFunction<Input>, 'name' | 'description' | 'input'>,
  verb: string,
  act: (files: RemoteFiles, ...paths: string[]) => Promise<void>,
) {
  const pathsIn = ({ path, to }: z.output<Input>): string[] => (to === undefined ? [path] : [path, to]);
  return defineFunction({
    ...definition,
    right: 'manage-files',
    remote: true,
    effect: {
      assess: async (context, input) => ({
        effect: 'write',
        reason: 'It changes files on the node.',
        targets: [await targetFor(context, input.node, pathsIn(input), true)],
        command: `${verb} ${pathsIn(input)
          .map((path) => JSON.stringify(path))
          .join(' to ')}`,
      }),
    },
    handler: (context, input) =>
      change(context, async (files, claim) => {
        const real = await Promise.all(
          pathsIn(input).map((path) => files.locate(path, { changing: true, itself: true })),
        );
        await claim();
        await act(files, ...real);
      }),
  });
}

const version = id.describe('From read-file');

export const fileWriteFunctions = [
  editing(
    {
      name: 'patch-file',
      description: 'Replace passages of a file. Each `find` must occur exactly once.',
      input: place.extend({
        version,
        edits: textEdits,
      }),
    },
    (seen, { edits }) => applyEdits(seen, edits),
  ),
  editing(
    {
      name: 'write-file',
      description: 'Create a text file, or with `version` replace the whole of one.',
      input: place.extend({ version: version.optional(), content: z.string().max(MAX_FILE_BYTES) }),
    },
    (_, { content }) => content,
  ),
  managing(
    { name: 'delete-file', description: 'Delete a file, a link or an empty folder.', input: place },
    'delete',
    (files, path) => files.remove(path),
  ),
  managing(
    { name: 'create-folder', description: 'Make a folder inside an existing one.', input: place },
    'make the folder',
    (files, path) => files.makeFolder(path),
  ),
  managing(
    {
      name: 'rename-file',
      description: 'Rename or move a file or folder. It never replaces another.',
      input: place.extend({ to: filePath }),
    },
    'rename',
    (files, from, to) => files.rename(from, to),
  ),
];
