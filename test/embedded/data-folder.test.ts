import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { claimDataFolder } from '../../embedded/data-folder';

const parent = mkdtempSync(join(tmpdir(), 'nocturne-'));
afterAll(() => rmSync(parent, { recursive: true }));

test('a new folder is private, and has one holder at a time', async () => {
  const folder = join(parent, 'data');
  const claim = await claimDataFolder(folder);
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  await expect(claimDataFolder(folder)).rejects.toThrow(`is already using ${folder}`);
  claim.release();
  await expect(claimDataFolder(folder)).resolves.toBeDefined();
});

test('a folder that cannot be made is named, with the option that moves it', async () => {
  writeFileSync(join(parent, 'file'), '');
  await expect(claimDataFolder(join(parent, 'file'))).rejects.toThrow(/Cannot create .*file.*--data/);
});
