import { z } from 'zod';
import { type AliasPairs, createMasker, restore } from '../../core/redact';
import type { Bus } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import type { Message, Models } from '../providers/types';

const mask = defineSetting({
  name: 'Redaction.Mask',
  description:
    'The kinds of value that are replaced with aliases in requests to providers. People and devices still get the real values',
  schema: z.array(z.enum(['addresses', 'host-names'])),
  default: [],
});

/** Swaps addresses and host names for aliases on the way to a provider, and back in its reply. */
export function withMasking(models: Models, db: Db, bus: Bus, key: Buffer): Models {
  const masked = bus.cached(['settings'], () => readSetting(db, mask));
  const hostNames = (): Promise<string[]> =>
    db.column<string>`
      select word from objects, unnest(aliases || name || address) as word where class = 'node' and word ~* '^[^:]*[a-z][^:]*$'`;

  return {
    ...models,
    async complete(choice, request, options) {
      const kinds = await masked();
      if (kinds.length === 0) return models.complete(choice, request, options);

      const masker = createMasker({
        key,
        addresses: kinds.includes('addresses'),
        hostNames: kinds.includes('host-names') ? await hostNames() : [],
      });
      const pairs: AliasPairs = {};
      const hide = (text: string): string => {
        const result = masker.mask(text);
        Object.assign(pairs, result.pairs);
        return result.text;
      };
      const show = (text: string): string => restore(text, pairs);
      const hideIn = (message: Message): Message => ({
        ...message,
        text: hide(message.text),
        ...(message.role === 'assistant' && {
          calls: message.calls.map((call) => withArguments(call, hide)),
        }),
      });

      const reply = await models.complete(
        choice,
        { ...request, system: hide(request.system), messages: request.messages.map(hideIn) },
        { ...options, onText: (text) => options.onText?.(show(text)) },
      );
      return {
        ...reply,
        text: show(reply.text),
        calls: reply.calls.map((call) => withArguments(call, show)),
      };
    },
  };
}

function withArguments<Call extends { arguments: object }>(
  call: Call,
  change: (text: string) => string,
): Call {
  const changed = JSON.stringify(call.arguments, (_key, value: unknown) =>
    typeof value === 'string' ? change(value) : value,
  );
  return { ...call, arguments: JSON.parse(changed) };
}
