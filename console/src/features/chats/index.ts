import { lazy } from 'react';
import type { Feature } from '../../shell/feature';
import { AssistantProvider } from './AssistantProvider';
import { Dock, Launcher } from './Dock';

export const feature: Feature = {
  routes: [
    { path: '/assistant/:id?', right: 'use-assistant', page: () => import('./AssistantPage') },
    { path: '/assistant/:id/window', right: 'use-assistant', page: () => import('./WindowPage'), bare: true },
  ],
  nav: [{ label: 'Chats', to: '/assistant', section: 'assistant', order: 10, key: 'a' }],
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
