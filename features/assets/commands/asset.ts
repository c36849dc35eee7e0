import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  addAction,
  addItemAction,
  addList,
  addListing,
  addShow,
  type Column,
  formatValue,
  printDetails,
  printList,
} from '../../../cli/client';
import type { ReplyOf } from '../../../client';

type Asset = ReplyOf<'get-asset'>;
type Properties = Record<string, string>;

const FIELDS: Column<Asset>[] = [
  'id',
  'name',
  'object',
  ['Properties', (asset) => propertiesOf(asset).join('\n')],
  ['Node reports', ({ differences }) => differences.map(describeDifference).join('\n')],
];

export function define(command: Command): void {
  command.description('Keep the asset register');
  defineReading(command);
  defineEditing(command);
  defineLinking(command);
}

function defineReading(command: Command): void {
  addList(command, 'List or search assets', 'list-assets', [
    'id',
    'name',
    'object',
    ['Properties', propertiesOf],
  ])
    .option('--search <text>', "part of a name, of any value or of the linked object's name")
    .option('--object <name>', 'linked to this object, or to one below it')
    .option('--attribute <name>', 'the attribute that --equals, --min, --max and --missing apply to')
    .option('--equals <value>', 'with this value')
    .option('--min <value>', 'the lowest number or the earliest date')
    .option('--max <value>', 'the highest number or the latest date')
    .option('--missing', 'without a value');

  addShow(command, 'Show an asset, and where its node reports something else', 'get-asset', FIELDS);

  addListing(
    command,
    'history [id]',
    'List the changes to one asset or to all, newest first',
    'get-asset-change-log',
    ['time', 'asset', 'user', 'operation', 'attribute', 'oldValue', 'newValue'],
    async (_client, _options, assetId) => ({ assetId }),
  );

  addAction(command, 'schema', 'List the attributes that assets can have', async (client, options) => {
    const { items } = await client.call('get-asset-schema');
    printList(options, items, ['name', 'type', 'mandatory', 'unique', 'min', 'max', 'autofill', 'choices']);
  });
}

function defineEditing(command: Command): void {
  addAction<{ object?: string; set?: Properties }>(
    command,
    'create <name>',
    'Add an asset',
    async (client, options, name) => {
      const { object, set: properties } = options;
      printDetails(options, await client.call('create-asset', { name, object, properties }), FIELDS);
    },
  )
    .option('--object <name>', 'link it to this object, and fill in properties from that object')
    .addOption(setOption());

  addAction<{ name?: string; set?: Properties }>(
    command,
    'update <id>',
    'Rename an asset, or set and delete its properties',
    async (client, options, id) => {
      const { name, set: properties } = options;
      printDetails(options, await client.call('update-asset', { id, name, properties }), FIELDS);
    },
  )
    .option('--name <name>', 'its new name')
    .addOption(setOption());

  addItemAction(
    command,
    'delete <id>',
    'Delete an asset. Its history stays',
    'delete-asset',
    (id) => `Deleted asset ${id}.`,
  );
}

function defineLinking(command: Command): void {
  addAction(
    command,
    'link <id> <object>',
    'Link an asset, or move it',
    async (client, options, id, object) => {
      printDetails(options, await client.call('link-asset', { id, object }), FIELDS);
    },
  );

  addItemAction(
    command,
    'unlink <id>',
    'Unlink an asset from its object',
    'unlink-asset',
    (id) => `Unlinked asset ${id}.`,
  );

  addAction<{ overwrite?: boolean }>(
    command,
    'autofill <id>',
    'Fill empty properties from what the linked node reports',
    async (client, options, id) => {
      const { overwrite } = options;
      printDetails(options, await client.call('autofill-asset', { id, overwrite }), FIELDS);
    },
  ).option('--overwrite', 'also replace the values that differ');
}

function setOption(): Option {
  return new Option('--set <attribute=value>', 'may be repeated. An empty value deletes it').argParser(
    (text, earlier?: Properties): Properties => {
      const at = text.indexOf('=');
      if (at < 1) throw new InvalidArgumentError('Expected attribute=value, such as serial=CZ2049.');
      return { ...earlier, [text.slice(0, at).trim()]: text.slice(at + 1) };
    },
  );
}

function propertiesOf({ properties }: Pick<Asset, 'properties'>): string[] {
  return Object.entries(properties).map(([name, value]) => `${name}=${oneLine(value)}`);
}

function describeDifference({ attribute, onNode, problem }: Asset['differences'][number]): string {
  return `${attribute}=${oneLine(onNode)}${problem ? ` (${problem})` : ''}`;
}

function oneLine(value: unknown): string {
  return formatValue(value).replaceAll('\n', '\\n');
}
