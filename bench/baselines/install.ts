import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '../../embedded/programs';

const LANGGRAPH = [
  '@langchain/core@1.5.1',
  '@langchain/langgraph@1.7.5',
  '@langchain/langgraph-checkpoint-postgres@1.2.0',
  '@langchain/openai@1.5.8',
];

/** The node_modules that has LangGraph. Baselines' packages live in the cache folder, apart from Nocturne's. */
export function langGraphModules(): string {
  const prefix = join(cacheFolder(), 'langgraph');
  const modules = join(prefix, 'node_modules');
  if (!existsSync(join(modules, '.package-lock.json'))) {
    mkdirSync(prefix, { recursive: true });
    execFileSync('npm', ['install', '--prefix', prefix, '--no-audit', ...LANGGRAPH], {
      stdio: ['ignore', 2, 2],
    });
  }
  return modules;
}
