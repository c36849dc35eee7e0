import type { Skill } from '../../core/gate/operation';
import { ruleFunctions } from './rules';
import { actionFunctions } from './server-actions';
import { templateFunctions } from './templates';

export const skill: Skill = {
  name: 'event-processing',
  description: 'Event rules, templates and actions; why a rule fired.',
  folder: __dirname,
  functions: [...ruleFunctions, ...templateFunctions, ...actionFunctions],
};
