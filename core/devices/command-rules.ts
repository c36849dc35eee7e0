import { z } from 'zod';
import { defineSetting } from '../store/settings';
import { commandRule } from './policy';

export const commandRules = defineSetting({
  name: 'SSH.CommandRules',
  description: "Admins' additions to the command policy. No rule unblocks a dangerous command",
  schema: z.array(commandRule).max(1000),
  default: [],
});
