import type { Skill } from '../../engine/gate/operation';
import { ruleFunctions } from './functions/rules';
import { actionFunctions } from './functions/server-actions';
import { templateFunctions } from './functions/templates';

export const skill = {
  name: 'event-processing',
  description: 'Event rules, templates and actions; why a rule fired.',
  folder: __dirname,
  functions: [...ruleFunctions, ...templateFunctions, ...actionFunctions],
} satisfies Skill;
