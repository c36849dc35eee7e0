import type { Feature } from '../feature';
import { mount } from './export-routes';
import { operations } from './routes';
import { operations as savedPromptOperations } from './saved-prompt-routes';

export const feature = {
  operations: [...operations, ...savedPromptOperations],
  mount,
} as const satisfies Feature;
