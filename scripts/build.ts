import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { filesIn, SOURCE_FOLDERS } from './layout';

const ASSET = /\.(sql|md|yaml|py)$/;
const BUNDLE = 'dist/workflow-bundle.js';
const CONSOLE = 'dist/public/index.html';
const STAMPS = 'dist/.stamps';

interface Step {
  name: string;
  inputs: string[];
  outputs: string[];
  run(): void | Promise<void>;
}

function fingerprint(files: string[]): string {
  const hash = createHash('sha256');
  for (const file of files) hash.update(`${file}\0`).update(readFileSync(file));
  return hash.digest('hex');
}

async function runIfStale({ name, inputs, outputs, run }: Step): Promise<void> {
  const stamp = join(STAMPS, name);
  const current = fingerprint([
    ...inputs,
    'package-lock.json',
    'tsconfig.build.json',
    'tsconfig.json',
    'scripts/build.ts',
  ]);
  const complete = [stamp, ...outputs].every((file) => existsSync(file));
  if (complete && readFileSync(stamp, 'utf8') === current) return;

  console.error(`Building ${name}`);
  rmSync(stamp, { force: true });
  await run();
  mkdirSync(STAMPS, { recursive: true });
  writeFileSync(stamp, current);
}

function codeStep(): Step {
  const files = filesIn(...SOURCE_FOLDERS);
  const code = files.filter((file) => /(?<!\.d)\.ts$/.test(file));
  const assets = files.filter((file) => ASSET.test(file));
  const outputs = [
    ...code.flatMap((file) => [file.replace(/ts$/, 'js'), file.replace(/ts$/, 'js.map')]),
    ...assets,
  ].map((file) => join('dist', file));

  function run(): void {
    // Commands and migrations are found by folder, so a leftover file would still take effect.
    const wanted = new Set(outputs);
    const built = filesIn(...SOURCE_FOLDERS.map((folder) => join('dist', folder)));
    for (const stale of built.filter((file) => !wanted.has(file))) rmSync(stale);

    execFileSync('node_modules/.bin/tsc', ['--project', 'tsconfig.build.json'], { stdio: 'inherit' });
    for (const asset of assets) cpSync(asset, join('dist', asset));
    chmodSync('dist/cli/main.js', 0o755);
  }
  return { name: 'code', inputs: [...code, ...assets], outputs, run };
}

async function bundleWorkflows(): Promise<void> {
  const {
    bundleWorkflowCode,
    DefaultLogger,
  }: typeof import('@temporalio/worker') = require('@temporalio/worker');
  const { code } = await bundleWorkflowCode({
    workflowsPath: resolve('dist/workflows/index.js'),
    logger: new DefaultLogger('WARN'),
  });
  writeFileSync(BUNDLE, code);
}

function buildConsole(): void {
  // With any other NODE_ENV, Vite would bundle React's development build.
  const env = { ...process.env, NODE_ENV: 'production' };
  execFileSync('node_modules/.bin/vite', ['build', 'console', '--logLevel', 'warn'], {
    stdio: ['ignore', 2, 2],
    env,
  });
}

async function build(): Promise<void> {
  await runIfStale(codeStep());
  await runIfStale({
    name: 'console',
    inputs: [...filesIn('console', 'client'), 'core/common/markdown.ts'],
    outputs: [CONSOLE],
    run: buildConsole,
  });
  // The linter keeps what workflows import at run time within these two folders.
  const inputs = filesIn('workflows', 'temporal');
  await runIfStale({ name: 'workflows', inputs, outputs: [BUNDLE], run: bundleWorkflows });
}

build().catch((error: Error) => {
  console.error(`The build failed: ${error.message}`);
  process.exit(1);
});
