import { z } from 'zod';
import { type AssistantFunction, defineFunction } from '../../gate/operation';
import { ASK_CONFIRMATION } from '../../loop/report';
import { askQuestion } from '../questions';

const question = z.string().trim().min(1).max(2000);

/** An operator never waits for a person, so it is not offered these functions. */
const common = {
  right: 'use-assistant',
  effect: 'note',
  offeredTo: ['task', 'chat'],
} satisfies Partial<AssistantFunction>;

export const questions = [
  defineFunction({
    ...common,
    name: ASK_CONFIRMATION,
    description:
      'Ask the user a yes-or-no question and wait. Not for approving a change: just make the call.',
    input: z.object({ question }),
    handler: (context, input) =>
      askQuestion(context, { type: 'confirmation', text: input.question, options: ['yes', 'no'] }),
  }),
  defineFunction({
    ...common,
    name: 'ask-user-choice',
    description: 'Ask the user to pick one option, and wait.',
    input: z.object({ question, options: z.array(z.string().trim().min(1).max(200)).min(2).max(20) }),
    handler: (context, input) =>
      askQuestion(context, { type: 'choice', text: input.question, options: input.options }),
  }),
  defineFunction({
    ...common,
    name: 'ask-user',
    description: 'Ask the user an open question, and wait.',
    input: z.object({ question }),
    // In a chat, the model can simply ask in its reply.
    offeredTo: ['task'],
    handler: (context, input) => askQuestion(context, { type: 'text', text: input.question, options: [] }),
  }),
];
