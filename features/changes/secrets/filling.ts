import { STAND_IN } from '../../../core/redact';
import type { SystemContext } from '../../../engine/gate/evaluate-call';
import type { ChangeJob } from '../job';
import { holdsSecret } from './references';

const WITHHELD = '[The output is not kept, because the commands carried a secret.]';

/**
 * Returns the text to send. This is the only place where a plan meets the values of its secrets. In a script, a value
 * with a quote can only stand in a file's text, which is inside single quotes.
 */
export function fillSecrets({ secrets, node }: Pick<ChangeJob, 'secrets' | 'node'>, text: string): string {
  return text.replace(STAND_IN, (standIn) => {
    const value = secrets.get(standIn) ?? standIn;
    return node.target.platform === 'linux' ? value.replaceAll("'", `'\\''`) : value;
  });
}

/** A device may echo a value in pieces, and a script may print it in any form, so redaction would not be enough. */
export function withholdingOutput(services: SystemContext, command: string): SystemContext {
  if (!holdsSecret(command)) return services;
  const redact = async (text: string): Promise<string> =>
    [WITHHELD, ...(/^\[Exit status \d{1,3}\]$/.exec(text.slice(text.lastIndexOf('\n') + 1)) ?? [])].join(
      '\n',
    );
  return { ...services, redact };
}

/** Output is redacted before it is compared, so text that is searched for needs each secret's placeholder. */
export async function withPlaceholders(
  redact: SystemContext['redact'],
  secrets: Map<string, string>,
  text: string,
): Promise<string> {
  let result = text;
  for (const [reference, value] of secrets) {
    if (reference.startsWith('{{') && text.includes(reference))
      result = result.replaceAll(reference, await redact(value));
  }
  return result;
}
