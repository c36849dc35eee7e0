import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder, condaInstalls, installFromConda, onPath } from './programs';

const CONDA_PACKAGE = 'temporalio-cli';

/** The path of the Temporal CLI, which contains the server and its UI. */
export async function findTemporal(): Promise<string> {
  const downloaded = join(cacheFolder(), 'temporal');
  const locate = (): string | undefined =>
    [
      ...onPath('temporal'),
      ...condaInstalls(CONDA_PACKAGE).map((bin) => join(bin, 'temporal')),
      downloaded,
    ].find((path) => existsSync(path));
  if (!locate()) await installFromConda(CONDA_PACKAGE);
  return locate() ?? download(downloaded);
}

/** The SDK downloads the CLI only as part of starting a server, and would fetch it again each day. */
async function download(target: string): Promise<string> {
  console.error(`Downloading the Temporal CLI to ${target}. This happens once.`);
  mkdirSync(cacheFolder(), { recursive: true });
  const downloadDir = mkdtempSync(join(cacheFolder(), 'download-'));
  try {
    const { TestWorkflowEnvironment }: typeof import('@temporalio/testing') = require('@temporalio/testing');
    const environment = await TestWorkflowEnvironment.createLocal({
      server: { executable: { type: 'cached-download', downloadDir }, startupTimeout: '1 minute' },
    });
    await environment.teardown();
    for (const file of readdirSync(downloadDir)) renameSync(join(downloadDir, file), target);
    return target;
  } catch (cause) {
    const line =
      onPath('brew').length > 0 ? 'brew install temporal' : 'curl -sSf https://temporal.download/cli.sh | sh';
    throw new Error(
      `The Temporal CLI is not installed and could not be downloaded. Set TEMPORAL_ADDRESS, or put it on PATH after: ${line}`,
      { cause },
    );
  } finally {
    rmSync(downloadDir, { recursive: true, force: true });
  }
}
