import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pack, ROOT, run, testInstalled } from './installed';

const folder = mkdtempSync(join(tmpdir(), 'nocturne-packed-'));
const unpacked = join(folder, 'package');
const { name: ownName, bin, dependencies } = require('../../package.json');
let packed: Awaited<ReturnType<typeof pack>>;
afterAll(() => rmSync(folder, { recursive: true, force: true }));

// With no registry: the tarball is given links to its production dependencies, and can find no others.
testInstalled(async () => {
  packed = await pack(folder);
  await run('tar', ['-xzf', packed.tarball, '-C', folder]);
  for (const name of Object.keys(dependencies)) {
    const link = join(unpacked, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), link);
  }
  const { PATH, HOME } = process.env;
  return { bin: join(unpacked, bin.nocturne), options: { cwd: folder, env: { PATH, HOME } } };
});

test('the package holds the build and the manual, and is small', () => {
  const expected =
    /^(dist\/(?!bench\/|\.stamps\/)|docs\/|(package\.json|(.+\/)?README\.md|CHANGELOG\.md|LICENSE)$)/;
  expect(packed.files.filter((path) => !expected.test(path))).toEqual([]);
  expect(packed.size).toBeLessThan(5e6);
});

test('every package that the server loads, however late, is a production dependency', () => {
  const loaded = packed.files
    .filter((path) => /^dist\/(?!public\/|workflow-bundle).*\.js$/.test(path))
    .flatMap((path) => [
      ...readFileSync(join(unpacked, path), 'utf8').matchAll(
        /\b(?:require|import)\(["']((?:@[\w-]+\/)?\w[\w.:-]*)/g,
      ),
    ])
    .map(([, name]) => name!);
  expect(loaded).toContain('express');
  expect(
    [...new Set(loaded)].filter((name) => name !== ownName && !isBuiltin(name) && !dependencies[name]),
  ).toEqual([]);
});
