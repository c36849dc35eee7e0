import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { filesIn, LAYERS, SOURCE_FOLDERS } from './layout';

const RELATIVE_IMPORT = /(?:^(?:import|export) (type )?[^;']*|import\()'(\.[^']*)'/gm;

/** Workflow code is replayed, so at run time it may load nothing but these. */
const PURE = ['workflows', 'temporal'];

function layerOf(path: string): string | undefined {
  return LAYERS.find((layer) => `${path}/`.startsWith(`${layer}/`));
}

function problemsIn(file: string): string[] {
  const own = layerOf(file);
  if (!own) return [`${file}: its folder has no place in scripts/layout.ts`];
  return [...readFileSync(file, 'utf8').matchAll(RELATIVE_IMPORT)].flatMap(([, typeOnly, path = '']) => {
    const other = layerOf(join(dirname(file), path));
    if (!other || other === own) return [];
    if (LAYERS.indexOf(other) < LAYERS.indexOf(own))
      return [`${file}: ${own} may not import from ${other}, which is above it`];
    if (own === 'workflows' && !typeOnly && !PURE.includes(other))
      return [`${file}: a workflow may import only types from ${other}`];
    return [];
  });
}

const problems = filesIn(...SOURCE_FOLDERS)
  .filter((file) => file.endsWith('.ts'))
  .flatMap(problemsIn);
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
