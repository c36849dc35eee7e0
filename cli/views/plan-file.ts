import type { InputOf } from '../../client';
import { readText } from './input';

/** A change's plan, as YAML or JSON. `commands` and `rollback` may each be one block of text. The server checks it. */
export async function readPlan<Plan = InputOf<'create-change'>>(file: string): Promise<NoInfer<Plan>> {
  const { isMap, isScalar, parseDocument, visit } = await import('yaml');
  const document = parseDocument(await readText(file));
  const [error] = document.errors;
  if (error) throw new Error(`${file}: ${error.message}`);
  if (!isMap(document.contents))
    throw new Error(`${file} must hold one plan, with fields such as title and nodes`);

  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isScalar(value) || value.value === null) return;
      // Read as a number, version 17.10 would become 17.1.
      if (['value', 'title', 'mode', 'find', 'replace', 'content'].includes(String(key.value)))
        value.value = value.source;
      if (key.value === 'commands' || key.value === 'rollback')
        value.value = String(value.source).trimEnd().split('\n');
    },
  });
  return document.toJS();
}
