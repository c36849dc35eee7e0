import type { Node } from 'yaml';
import type { InputOf } from '../../client';
import { readText } from './input';

/** A change's plan, as YAML or JSON. `commands` and `rollback` may each be one block of text. The server checks it. */
export async function readPlan<Plan = InputOf<'create-change'>>(file: string): Promise<NoInfer<Plan>> {
  const { isMap, isScalar, parseDocument, visit } = await import('yaml');
  const text = await readText(file);
  const document = parseDocument(text);
  const [error] = document.errors;
  if (error) throw new Error(`${file}: ${error.message}`);
  if (!isMap(document.contents))
    throw new Error(`${file} must hold one plan, with fields such as title and nodes`);

  const refuse = ({ range }: Node, problem: string): never => {
    throw new Error(`${file}, line ${text.slice(0, range?.[0]).split('\n').length}: ${problem}`);
  };
  visit(document, {
    Scalar(_, scalar) {
      // YAML drops the mark, which turns a device's comment into a command, and reverses a shell's test.
      if (scalar.tag?.startsWith('!')) refuse(scalar, 'Put quotes around text that begins with "!".');
    },
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isScalar(value) || value.value === null) return;
      // Read as a number, version 17.10 would become 17.1.
      if (['value', 'title', 'mode', 'find', 'replace', 'content'].includes(String(key.value)))
        value.value = value.source;
      // YAML allows a space between the date and the time.
      if (['from', 'until', 'expiresAt'].includes(String(key.value)))
        value.value = String(value.source).replace(/(?<=^[\d-]{10}) /, 'T');
      if (key.value !== 'commands' && key.value !== 'rollback') return;
      if (value.type === 'PLAIN' && text.slice(value.range?.[0], value.range?.[1]).includes('\n'))
        refuse(key, `Write "${key.value}: |", or YAML joins the lines below it into one command.`);
      value.value = String(value.source).trimEnd().split('\n');
    },
  });
  return document.toJS();
}
