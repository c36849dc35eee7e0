import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { Stats } from 'ssh2';
import { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { shellQuoted, shorten } from '../../core/common/text';
import { printsSecret } from '../../core/devices/policy';
import { findObject, objectRef } from '../../core/estate/objects';
import { pageRequest } from '../../core/store/page';
import { type Assessment, type CallContext, type Context, defineFunction } from '../../engine/gate/operation';
import { place, targetFor, whySensitive, withFiles } from './access';
import { type FilePart, filePart, readPart } from './parts';
import { isDeclined, MAX_FILE_BYTES, type RemoteFiles } from './remote';
import { rootsOf } from './roots';
import { saveFileVersion } from './versions';

const MAX_CHECKSUM_BYTES = 256 * MAX_FILE_BYTES;
const SEARCH_LIMITS = { entries: 5000, bytes: 32 * MAX_FILE_BYTES, matches: 100 };

type Place = z.output<typeof place>;

async function assessLook(context: Context, { node, path }: Place): Promise<Assessment> {
  return { effect: 'read', targets: [await targetFor(context, node, [path], false)] };
}

async function assessOpening(context: Context, input: Place): Promise<Assessment> {
  const reason = whySensitive(input.path);
  return {
    ...(await assessLook(context, input)),
    command: `read ${input.path}`,
    reason,
    needsApproval: reason !== undefined,
  };
}

/** A harmless path must not lead through a symbolic link to a file that would need approval. */
async function locateToOpen({ assessment }: CallContext, files: RemoteFiles, path: string): Promise<string> {
  const real = await files.locate(path);
  const reason = assessment.needsApproval ? undefined : whySensitive(real);
  if (reason) throw new Refusal('forbidden', `${path} leads to ${real}. ${reason}`);
  return real;
}

/** Redaction cannot find a secret that has no label next to it. */
const isBareSecret = (path: string): boolean => printsSecret('linux', `cat ${shellQuoted(path)}`);

async function locateToShow(context: CallContext, files: RemoteFiles, path: string): Promise<string> {
  const real = await locateToOpen(context, files, path);
  if (!isBareSecret(path) && !isBareSecret(real)) return real;
  const instead = 'To check that it is there, and its size and mode, use get-file-info.';
  throw new Refusal('forbidden', `${path} is likely to hold only a secret, so it is not shown. ${instead}`);
}

/** `send` passes only text, which it redacts, so the data is passed as JSON. */
async function lookAt<Data>(
  context: CallContext,
  look: (files: RemoteFiles) => Promise<Data>,
): Promise<Data> {
  return JSON.parse((await withFiles(context, async (files) => JSON.stringify(await look(files)))).text);
}

const entry = z.object({
  name: z.string(),
  type: z.enum(['file', 'folder', 'link', 'other']),
  size: z.int(),
  mode: z.string(),
  modified: z.string(),
});

function describe(name: string, stats: Stats): z.output<typeof entry> {
  const types = {
    file: stats.isFile(),
    folder: stats.isDirectory(),
    link: stats.isSymbolicLink(),
    other: true,
  };
  return {
    name,
    type: entry.shape.type.options.find((type) => types[type]) ?? 'other',
    size: stats.size,
    mode: (stats.mode & 0o7777).toString(8),
    modified: new Date(stats.mtime * 1000).toISOString(),
  };
}

export const fileRoots = z.array(
  z.object({ path: z.string(), readOnly: z.boolean(), noFollow: z.boolean() }),
);
export const folderPage = z.object({ items: z.array(entry), next: z.int().nullable() });

const terms = { right: 'read-files', remote: true } as const;

export const fileReadFunctions = [
  defineFunction({
    name: 'list-file-roots',
    description: 'The folders that can be reached on a node.',
    input: z.object({ node: objectRef }),
    output: fileRoots,
    right: 'read-files',
    route: { method: 'GET', path: '/v1/nodes/:node/file-roots' },
    effect: 'read',
    notEvidence: true,
    handler: async ({ db, actor }, { node }) => rootsOf(db, (await findObject(db, actor, node)).id),
  }),
  defineFunction({
    ...terms,
    name: 'list-files',
    description: 'List a folder.',
    input: place.extend(pageRequest.shape),
    output: folderPage,
    route: { method: 'GET', path: '/v1/nodes/:node/files' },
    effect: { usually: 'read', assess: assessLook },
    handler: (context, { path, after = 0, limit }) =>
      lookAt(context, async (files) => {
        const all = await files.list(await files.locate(path));
        const items = all.slice(after, after + limit).map(({ filename, attrs }) => describe(filename, attrs));
        return { items, next: all.length > after + limit ? after + limit : null };
      }),
  }),
  defineFunction({
    ...terms,
    name: 'read-file',
    description:
      'Read a text file of up to 1 MB. The first line of the result gives its version, which a write needs.',
    input: place,
    output: z.string(),
    route: { method: 'GET', path: '/v1/nodes/:node/file' },
    effect: { usually: 'read', assess: assessOpening },
    async handler(context, { path }) {
      const { id: nodeId } = requireFound(context.assessment.targets?.[0], 'The node');
      let version = 0;
      const { text } = await withFiles(context, async (files) => {
        const whole = await files.readText(await locateToShow(context, files, path));
        version = await saveFileVersion(context, nodeId, path, whole);
        return whole;
      });
      return `Version ${version}\n${text}`;
    },
  }),
  defineFunction({
    ...terms,
    name: 'read-file-part',
    description: 'Read 256 KB of a text file of any size, such as a log.',
    input: place.extend({
      offset: z.int().min(0).optional().describe('In bytes. Without it, the last part'),
    }),
    output: filePart,
    route: { method: 'GET', path: '/v1/nodes/:node/file-part' },
    effect: { usually: 'read', assess: assessOpening },
    async handler(context, { path, offset }) {
      let part: FilePart | undefined;
      const { text } = await withFiles(context, async (files) => {
        const real = await locateToShow(context, files, path);
        part = await readPart(files, real, offset, (raw) => context.redact(raw, 'linux'));
        return part.text;
      });
      return { ...requireFound(part, path), text };
    },
  }),
  defineFunction({
    ...terms,
    name: 'get-file-info',
    description: "A file's size, mode, owner and time, with its MD5 and SHA-256.",
    input: place,
    output: entry.extend({
      uid: z.int(),
      gid: z.int(),
      md5: z.string().optional(),
      sha256: z.string().optional(),
    }),
    route: { method: 'GET', path: '/v1/nodes/:node/file-info' },
    effect: { usually: 'read', assess: assessOpening },
    handler: (context, { path }) =>
      lookAt(context, async (files) => {
        const real = await locateToOpen(context, files, path);
        const stats = requireFound(await files.stat(real), path);
        const facts = { ...describe(real, stats), uid: stats.uid, gid: stats.gid };
        if (!stats.isFile()) return facts;
        const [md5, sha256] = [createHash('md5'), createHash('sha256')];
        for await (const chunk of files.chunks(real, MAX_CHECKSUM_BYTES))
          for (const hash of [md5, sha256]) hash.update(chunk);
        return { ...facts, md5: md5.digest('hex'), sha256: sha256.digest('hex') };
      }),
  }),
  defineFunction({
    ...terms,
    name: 'search-files',
    description:
      'Find files below a folder by part of their name, and lines in them by their text, in any letter case.',
    input: place.extend({
      name: z.string().max(255).default(''),
      text: z.string().min(1).max(255).optional(),
    }),
    output: z.string(),
    route: { method: 'GET', path: '/v1/nodes/:node/file-search' },
    effect: { usually: 'read', assess: assessLook },
    handler: async (context, query) =>
      (await withFiles(context, (files) => search(context, files, query))).text,
  }),
];

/** Follows no links, and searches the redacted text, so that a secret cannot be discovered by guessing. */
async function search(
  { redact }: CallContext,
  files: RemoteFiles,
  query: Place & { name: string; text?: string },
): Promise<string> {
  const holds = (text: string, part: string): boolean => text.toLowerCase().includes(part.toLowerCase());
  const used = { entries: 0, bytes: 0 };
  const matches: string[] = [];
  let unread = 0;
  const skip = (error: unknown): undefined => {
    if (!isDeclined(error) && !(error instanceof Refusal)) throw error;
    unread++;
  };
  const summary = (ending: string): string =>
    [
      ...matches.slice(0, SEARCH_LIMITS.matches),
      `[${ending} Not readable as text, or not allowed: ${unread}.]`,
    ].join('\n');

  const folders = [await files.locate(query.path)];
  for (const folder of folders) {
    for (const { filename, attrs } of (await files.list(folder).catch(skip)) ?? []) {
      if (
        ++used.entries > SEARCH_LIMITS.entries ||
        used.bytes > SEARCH_LIMITS.bytes ||
        matches.length > SEARCH_LIMITS.matches
      ) {
        return summary('Stopped at a limit, so there may be more. Narrow the search.');
      }
      const path = posix.join(folder, filename);
      if (attrs.isDirectory()) folders.push(path);
      if (!holds(filename, query.name)) continue;
      if (query.text === undefined) matches.push(path);
      if (query.text === undefined || !attrs.isFile()) continue;

      const text =
        whySensitive(path) || isBareSecret(path) ? void unread++ : await files.readText(path).catch(skip);
      used.bytes += text?.length ?? 0;
      for (const [index, line] of (await redact(text ?? '')).split('\n').entries()) {
        if (holds(line, query.text)) matches.push(`${path}:${index + 1}: ${shorten(line, 300)}`);
      }
    }
  }
  return summary(
    matches.length > SEARCH_LIMITS.matches
      ? `The first ${SEARCH_LIMITS.matches} matches.`
      : `Matches: ${matches.length}.`,
  );
}
