import { MessagesSquare } from 'lucide-react';
import { lazy } from 'react';
import type { Feature } from '../../shell/feature';
import { AssistantProvider } from './AssistantProvider';
import { Dock, Launcher } from './Dock';

export const feature: Feature = {
  routes: [
    { path: '/assistant/:id?', page: () => import('./AssistantPage') },
    { path: '/assistant/:id/window', page: () => import('./WindowPage'), bare: true },
  ],
  nav: [
    {
      label: 'Assistant',
      to: '/assistant',
      icon: MessagesSquare,
      group: 'On call',
      order: 80,
      key: 'a',
      right: 'use-assistant',
    },
  ],
  Provider: AssistantProvider,
  Panel: Dock,
  Status: Launcher,
  RunSection: lazy(() => import('./ContinueRun')),
  shortcuts: [
    { keys: 'Ctrl I', does: 'Ask the assistant, quoting any selected text' },
    { keys: 'Ctrl J', does: 'Show or hide the assistant' },
    { keys: 'Ctrl Shift A', does: 'The assistant as a full page' },
  ],
};
