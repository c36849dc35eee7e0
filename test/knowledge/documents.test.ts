import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import JSZip from 'jszip';
import { ApiClient } from '../../cli/client';
import { SideThread } from '../../core/common/side-thread';
import { Registry } from '../../engine/gate/registry';
import { importFolder } from '../../engine/knowledge/commands/documents/import';
import { readFileContent } from '../../engine/knowledge/file-formats';
import { passagesOf } from '../../engine/knowledge/search';
import { skill } from '../../engine/knowledge/skill';
import { startApi, type TestApi } from '../support/api';

let api: TestApi;
const scratch = mkdtempSync(join(tmpdir(), 'runbooks-'));

beforeAll(async () => {
  api = await startApi({ services: { registry: new Registry([], [skill]) } });
});
afterAll(async () => {
  rmSync(scratch, { recursive: true });
  await api.close();
});

const write = async (title: string, text: string, client = api.admin) =>
  (await client.post('/v1/documents', { title, text })).body.id;
const read = async (id: number, query = '', client = api.admin) =>
  (await client.get(`/v1/documents/${id}?${query}`)).body;
const search = async (query: string, client = api.admin) =>
  (await client.get(`/v1/documents/search?query=${encodeURIComponent(query)}`)).body.items;
const titles = async (query: string, client = api.admin) =>
  (await search(query, client)).map(({ title }) => title);

describe('search', () => {
  const filler = 'Check the route to 10.0.0.2 and 10.1.0.1 once more.\n'.repeat(3000);
  beforeAll(async () => {
    await write('BGP flaps', 'When %BGP-5-ADJCHANGE repeats, run clear ip bgp <neighbor> soft.');
    await write('Uplinks', 'If Gi0/1 is down, BGP goes with it. Ask in Zürich.');
    await write('Downtime', `${'Wait. '.repeat(100)}Save the configuration.`);
    await write('Addresses', `${filler}The spare gateway is 10.0.0.1, on Gi0/10.\n${filler.slice(0, 5000)}`);
  });

  test.each([
    ['how do I fix a flapping bgp session?', ['BGP flaps', 'Uplinks']],
    ['gi0/1', ['Uplinks']],
    ['down', ['Uplinks', 'Downtime']],
    ['ZÜRICH', ['Uplinks']],
    ['adjchange', ['BGP flaps']],
    ['neighbors', ['BGP flaps']],
    ['adjch', ['BGP flaps']],
    ['uplin', ['Uplinks']],
    ['addresse', ['Addresses']],
    ['zür', ['Uplinks']],
    ['configurati', ['Downtime']],
    ['"adjch"', []],
    ['"soft clear"', []],
    ['10.0.0.1', ['Addresses']],
    ["' & | !(", []],
  ])('%s', async (query, expected) => expect(await titles(query)).toEqual(expected));

  test('a hit deep in a long document has its excerpt, and the offset to read from', async () => {
    const [{ id, excerpt, offset }] = await search('route to the spare gateway');
    expect(excerpt).toContain('The spare gateway is 10.0.0.1, on Gi0/10.');
    const page = await read(id, `offset=${offset}`);
    expect(page.text).toContain('spare gateway');
    expect(page.nextOffset).toBe(page.length > offset + 6000 ? offset + 6000 : null);
  });

  test('the excerpt shows a word that was found by its start', async () => {
    expect((await search('configurati'))[0].excerpt).toContain('Save the configuration.');
  });

  test('passages join up to the text', () => {
    const piece = fc
      .tuple(fc.constantFrom('a', ' ', '\n', '😀', 'word '), fc.nat(2000))
      .map(([text, times]) => text.repeat(times));
    const holds = (pieces: string[]) => {
      const passages = passagesOf(pieces.join(''));
      expect(passages.map(({ text }) => text).join('')).toBe(pieces.join(''));
      expect(passages.every(({ text }) => text.isWellFormed() && text.length <= 1500)).toBe(true);
    };
    fc.assert(fc.property(fc.array(piece), holds), { seed: 8 });
  });
});

test('a title is read from the start of a huge, broken front matter', async () => {
  const text = `---\ntitle: Fans\nnote: "a${'"\n'.repeat(1_000_000)}---\nText`;
  expect(readFileContent(text, 'a.md').title).toBe('Fans');
});

test('front matter that is nested too deep leaves the heading as the title', async () => {
  const text = `---\nnote: ${'['.repeat(3900)}\n---\n# Fans`;
  expect(readFileContent(text, 'a.md').title).toBe('Fans');
});

describe('upload', () => {
  const upload = async (name: string, file: string | Buffer, query = '') =>
    (
      await api.admin.post(`/v1/documents/upload?name=${name}${query}`, file, {
        'Content-Type': 'application/octet-stream',
      })
    ).body;
  const wordFile = (text: string) =>
    new JSZip()
      .file(
        'word/document.xml',
        `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>${text}</w:t></w:r></w:p></w:body></w:document>`,
      )
      .generateAsync({ type: 'nodebuffer', compression: 'DEFLATE' });

  test('a file replaces an earlier one of its name only when that is asked for', async () => {
    const { document } = await upload('Fans.docx', await wordFile('Swap tray 1.'));
    expect(await read(document.id)).toMatchObject({ title: 'Fans', text: 'Swap tray 1.' });
    expect(await upload('Fans.docx', await wordFile('Swap tray 1.'))).toMatchObject({ outcome: 'unchanged' });
    const newer = await wordFile('Swap tray 2.');
    expect((await upload('Fans.docx', newer)).reason).toContain('Replace it');
    expect((await read(document.id)).version).toBe(1);
    expect((await upload('Fans.docx', newer, '&replace=true')).document).toMatchObject({
      id: document.id,
      version: 2,
    });
  });

  test('a file that cannot be a document is refused with the reason', async () => {
    const refused: [string, string | Buffer, string][] = [
      ['scan.pdf', '%PDF', 'is not Markdown'],
      ['blank.md', '\n', 'has no text'],
      ['latin.txt', Buffer.from('Zürich', 'latin1'), 'Save it as UTF-8'],
      ['long.md', 'x '.repeat(100_100), 'Split it'],
      ['renamed.docx', 'Plain text', 'cannot be read as a Word document'],
      ['swollen.docx', await wordFile(' '.repeat(17 * 2 ** 20)), 'unpacks to too much'],
    ];
    for (const [name, file, reason] of refused) expect((await upload(name, file)).reason).toContain(reason);
  });

  test('markup that takes minutes to convert is refused, here after a tenth of its time', async () => {
    const { run } = SideThread.prototype;
    jest.spyOn(SideThread.prototype, 'run').mockImplementationOnce(function (this: any, job, limitMs) {
      return run.call(this, job, limitMs / 10);
    });
    const refused = await upload('unclosed.html', '<div>'.repeat(20_000));
    expect(refused.reason).toContain('takes too long to convert');
    expect((await upload('next.html', '<h1>Fans</h1>')).document.title).toBe('Fans');
  });
});

test('secrets are replaced before anything is stored or indexed', async () => {
  const id = await write('SNMP', 'snmp-server\u00a0\u001b[32mcommunity\u001b[0m Wq7hunter RO');
  expect((await read(id)).text).toMatch(/community \[secret:/);
  expect(await titles('Wq7hunter')).toEqual([]);
});

test('an edit keeps the earlier text, and cannot overwrite one that it has not seen', async () => {
  const id = await write('Power', 'Use feed alpha.');
  const path = `/v1/documents/${id}`;
  await api.admin.patch(path, { text: 'Use feed bravo.', version: 1 });
  expect((await api.admin.patch(path, { text: 'Use neither.', version: 1 })).status).toBe(409);
  expect(await titles('alpha')).toEqual([]);
  await api.admin.post(`${path}/restore`, { version: 1 });
  expect([(await read(id)).text, (await read(id, 'version=2')).text]).toEqual([
    'Use feed alpha.',
    'Use feed bravo.',
  ]);
  expect((await api.admin.get(`${path}/versions?limit=2`)).body).toMatchObject({
    items: [{ version: 3 }, { version: 2 }],
    next: 2,
  });
  expect((await api.admin.patch(path, { text: 'x'.repeat(200_001) })).body.reason).toContain('200,000');
});

test('a document that names a node is for those who see the node, until it is shared', async () => {
  await api.admin.post('/v1/objects', { class: 'node', name: 'vault-1', address: '127.0.0.44' });
  const viewer = await api.asUser({ rights: ['use-assistant'] });
  const id = await write('Unsealing', 'First, on vault-1.');
  const path = `/v1/documents/${id}`;
  expect([(await viewer.get(path)).status, await titles('unsealing', viewer)]).toEqual([404, []]);
  await api.admin.patch(path, { text: 'Second, on vault-1.', shared: true });
  expect(await titles('unsealing', viewer)).toEqual(['Unsealing']);
  expect((await viewer.get(`${path}?version=1`)).status).toBe(404);
  expect([(await viewer.patch(path, { text: 'Mine' })).status, (await viewer.delete(path)).status]).toEqual([
    403, 403,
  ]);
  expect((await read(await write('A guess', 'Is there a vault-1?', viewer), '', viewer)).restricted).toBe(
    false,
  );
});

test("a user's own memories are private, and a correction keeps the origin", async () => {
  const [owner, other] = [
    await api.asUser({ rights: ['use-assistant'] }),
    await api.asUser({ rights: ['use-assistant'], grants: { read: [1] } }),
  ];
  const { id } = (await owner.post('/v1/memories', { key: 'units', value: 'Prefers Mbit/s' })).body;
  const path = `/v1/memories/${id}`;
  expect((await other.get('/v1/memories')).body.items).toEqual([]);
  expect([(await other.patch(path, { value: 'x' })).status, (await other.delete(path)).status]).toEqual([
    404, 404,
  ]);
  await api.admin.patch(path, { value: 'Prefers Gbit/s' });
  expect((await owner.get('/v1/memories?search=GBIT+units')).body.items).toMatchObject([
    { id, author: owner.name, editor: 'admin' },
  ]);
  expect((await owner.delete(path)).status).toBe(204);
});

describe('importing a folder', () => {
  function folderOf(name: string, files: Record<string, string | Buffer>) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(scratch, name, path)), { recursive: true });
      writeFileSync(join(scratch, name, path), content);
    }
    return join(scratch, name);
  }

  async function run(folder: string) {
    const log = jest.spyOn(console, 'log').mockImplementation(() => {});
    await importFolder(new ApiClient(api.url, api.admin.token), { json: true }, folder);
    const lines = JSON.parse(log.mock.calls[0]![0]);
    log.mockRestore();
    process.exitCode = undefined;
    return Object.fromEntries<any>(lines.map((line) => [line.source.replace(/^[^/]*\//, ''), line]));
  }

  test('reads files as people keep them, and names each one that it cannot', async () => {
    const word = new JSZip().file(
      'word/document.xml',
      '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>Set max_conns to 5.</w:t></w:r></w:p></w:body></w:document>',
    );
    const folder = folderOf('mixed', {
      'windows.MD': '\uFEFF\r\n# Failover\r\n\r\nStep one.\r\n',
      'site/front.md': '---\ntitle: "DNS: outage"\n---\n# Other',
      'site/bent.md': '---\n- [\n---\nUnderlined\n===\n',
      README: '# not a heading',
      'wiki.html':
        '<html><head><title>x</title><style>p{}</style></head><body><h1>Wiki</h1><pre># as root\nip -s  link &lt;dev&gt;<br>rm a_b_*</pre></body></html>',
      'Pools.docx': await word.generateAsync({ type: 'nodebuffer' }),
      'latin.txt': Buffer.from('Zürich', 'latin1'),
      'wide.txt': Buffer.from('Text', 'utf16le'),
      'long.md': 'x '.repeat(100_100),
      'empty.md': '\n',
      'scan.pdf': '%PDF',
      '.git/HEAD': 'ref',
      '~$Pools.docx': 'lock',
    });
    symlinkSync(join(folder, 'README'), join(folder, 'link.md'));
    const lines = await run(folder);
    const stored = (path: string) => read(lines[path].id);
    expect(await stored('windows.MD')).toMatchObject({ title: 'Failover', text: '# Failover\n\nStep one.' });
    expect(await stored('site/front.md')).toMatchObject({ title: 'DNS: outage' });
    expect(await stored('site/bent.md')).toMatchObject({ title: 'Underlined' });
    expect(await stored('README')).toMatchObject({ title: 'README', format: 'text' });
    expect((await stored('wiki.html')).text).toBe(
      '# Wiki\n\n~~~~\n# as root\nip -s  link <dev>\nrm a_b_*\n~~~~',
    );
    expect(await stored('Pools.docx')).toMatchObject({ title: 'Pools', text: 'Set max_conns to 5.' });
    const notes = Object.entries(lines).flatMap(([path, { outcome, note }]) =>
      note ? `${path} ${outcome}: ${note}` : [],
    );
    expect(notes).toEqual(
      [
        /^empty.md skipped/,
        /^latin.txt failed.*UTF-8/,
        /^link.md skipped/,
        /^long.md failed.*200,000/,
        /^scan.pdf skipped/,
        /^wide.txt failed.*UTF-8/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(Object.keys(lines)).toHaveLength(12);
  });

  test('again updates, follows a move, keeps an edit made here, and deletes nothing', async () => {
    const folder = folderOf('again', { 'a.md': 'A', 'b.md': 'B', 'c.md': 'C', 'd.md': 'D' });
    const first = await run(folder);
    await api.admin.patch(`/v1/documents/${first['b.md'].id}`, { text: 'B, corrected' });
    folderOf('again', { 'a.md': 'A, again' });
    renameSync(join(folder, 'c.md'), join(folder, 'moved.md'));
    rmSync(join(folder, 'd.md'));
    expect(await run(`${folder}/`)).toMatchObject({
      'a.md': { id: first['a.md'].id, outcome: 'updated' },
      'b.md': { outcome: 'unchanged' },
      'moved.md': { id: first['c.md'].id, outcome: 'moved' },
      'd.md': { outcome: 'gone' },
    });
    expect((await read(first['b.md'].id)).text).toBe('B, corrected');
    expect((await api.admin.get('/v1/documents?folder=again')).body.items).toHaveLength(4);
  });
});
