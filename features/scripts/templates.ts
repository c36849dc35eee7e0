import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { shellQuoted } from '../../core/common/text';
import { classify } from '../../core/devices/policy';
import type { Platform } from '../../core/platforms';
import { parseInput } from '../../engine/gate/checks';

/** Text that every shell and network CLI reads as one word, and never as an option. */
const PLAIN_WORD = /^[\w/:][\w.:/@-]*$/;
const PLACEHOLDER = /\{\{(\w+)\}\}/g;

const word = z.string().max(255).regex(PLAIN_WORD, 'It must be one word of letters, digits and _ . : / @ -');
const common = {
  name: z.string().regex(/^[a-z]\w{0,31}$/i, 'A letter, then letters, digits and underscores'),
  description: z.string().max(255).optional(),
  default: z.union([z.string(), z.int()]).optional().describe('Without one, a value must be given'),
};

export const parameter = z.discriminatedUnion('type', [
  z.strictObject({ ...common, type: z.enum(['text', 'word', 'address']) }),
  z.strictObject({
    ...common,
    type: z.literal('integer'),
    min: z.int().min(0).optional(),
    max: z.int().min(0).optional(),
  }),
  z.strictObject({ ...common, type: z.literal('choice'), choices: z.array(word).min(1).max(100) }),
]);
type Parameter = z.output<typeof parameter>;

export interface Template {
  template: string;
  parameters: Parameter[];
}

function valuesOf(definition: Parameter): z.ZodType<string | number> {
  switch (definition.type) {
    case 'integer':
      return z
        .int()
        .min(definition.min ?? 0)
        .max(definition.max ?? Number.MAX_SAFE_INTEGER);
    case 'choice':
      return z.enum(definition.choices);
    case 'address':
      return z.union([z.ipv4(), z.ipv6(), z.hostname()], 'It must be an IP address or a host name');
    case 'word':
      return word;
    case 'text':
      return z
        .string()
        .min(1)
        .max(1000)
        .regex(/^[^\p{C}]*$/u, 'It must be one line, with no control characters')
        .regex(/^[^-]/, 'It must not begin with a dash');
  }
}

/** Network CLIs have no quoting that always works: on some, `?` and `|` are special even inside quotes. */
function quoted(name: string, value: string, platform: Platform | null): string {
  if (PLAIN_WORD.test(value)) return value;
  if (platform === 'linux') return shellQuoted(value);
  throw new Refusal(
    'invalid',
    `${name}: On ${platform ?? 'a node of unknown platform'} it must be one word of letters, digits and _ . : / @ -`,
  );
}

export function renderCommand(
  { template, parameters }: Template,
  given: Record<string, unknown>,
  platform: Platform | null,
): string {
  const shape = parameters.map((definition) => {
    const values = valuesOf(definition);
    return [
      definition.name,
      definition.default === undefined ? values : values.default(definition.default),
    ] as const;
  });
  const values = parseInput(z.strictObject(Object.fromEntries(shape)), given);
  return template.replace(PLACEHOLDER, (_, name: string) => quoted(name, String(values[name]), platform));
}

/** Refuses a template in which a parameter's value could change the command itself. */
export function checkTemplate({ template, parameters }: Template): void {
  const used = [...template.matchAll(PLACEHOLDER)];
  const names = parameters.map(({ name }) => name);
  const undeclared = used.find(([, name = '']) => !names.includes(name));
  if (undeclared) throw new Refusal('invalid', `template: ${undeclared[0]} is not among the parameters`);

  for (const [index, definition] of parameters.entries()) {
    const { name, type } = definition;
    const places = used.filter((match) => match[1] === name);
    if (names.indexOf(name) < index) throw new Refusal('invalid', `parameters: There are two named ${name}`);
    if (places.length === 0) throw new Refusal('invalid', `parameters: The template has no {{${name}}}`);
    if (!valuesOf(definition).optional().safeParse(definition.default).success)
      throw new Refusal('invalid', `parameters: The default of ${name} is not a value that it can take`);
    for (const place of places) {
      const flaw = placeholderError(template.slice(0, place.index).replace(PLACEHOLDER, 'x'), type);
      if (flaw) throw new Refusal('invalid', `template: {{${name}}} ${flaw}`);
    }
    if (type !== 'choice' && type !== 'integer' && isRunAsCommand(template, name))
      throw new Refusal('invalid', `template: {{${name}}} would be run as a command. Make it a choice`);
  }
}

const CLOSED_QUOTES = /'[^']*'|"[^"$`\\]*"/g;

function placeholderError(before: string, type: Parameter['type']): string | undefined {
  if (type === 'choice') return undefined;
  const bare = before.replace(CLOSED_QUOTES, 'x');
  if (!/\S\s/.test(bare.split(/[\n;|&]/).at(-1) ?? ''))
    return 'would name the command to run. Make it a choice';
  if (type === 'text' && /['"`$\\#([{]|<</.test(bare))
    return 'is text, which is quoted for you. It cannot stand inside quotes, or after any of ` $ \\ # ( [ { <<';
  return undefined;
}

/**
 * Asks the command policy what a hostile value would do. The policy understands wrappers such as `sudo`, `sh -c` and
 * `eval`.
 */
function isRunAsCommand(template: string, name: string): boolean {
  const isDangerous = (value: string): boolean =>
    classify(
      'linux',
      template.replace(PLACEHOLDER, (_, other) => (other === name ? value : '1')),
    ).class === 'dangerous';
  return ['reboot', "'x; reboot'"].some(isDangerous) && !isDangerous('x');
}
