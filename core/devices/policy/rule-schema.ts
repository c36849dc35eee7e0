import { z } from 'zod';
import { PLATFORMS } from '../../platforms';
import { COMMAND_CLASSES } from './verdict';

export const commandRule = z
  .strictObject({
    platform: z.enum(PLATFORMS),
    pattern: z
      .string()
      .trim()
      .min(1)
      .max(200)
      .refine((pattern) => !/[|;&<>\n]/.test(pattern), 'must be one command, with no pipe, chain or redirect')
      .describe('The words of one command. A lone * is any number of words; inside a word, any characters.'),
    class: z.enum(COMMAND_CLASSES),
    reason: z.string().trim().min(1).max(300),
  })
  .refine((rule) => rule.class !== 'read-only' || !/^[/*?]*(\s|$)/.test(rule.pattern), {
    path: ['pattern'],
    message: 'must start with the name of a command to make it read-only',
  });

export type CommandRule = z.infer<typeof commandRule>;
