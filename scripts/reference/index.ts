import { join } from 'node:path';
import { commandsPage } from './commands';
import { configurationPage } from './configuration';
import { functionsPage } from './functions';
import { limitsPage } from './limits';
import { routesPage } from './routes';
import { settingsPage } from './settings';

export const REFERENCE_FOLDER = join(__dirname, '../../docs/reference');

/** The text of each file in docs/reference/. */
export function referencePages(): Record<string, string> {
  return {
    'commands.md': commandsPage(),
    'configuration.md': configurationPage(),
    'functions.md': functionsPage(),
    'limits.md': limitsPage(),
    'routes.md': routesPage(),
    'settings.md': settingsPage(),
  };
}
