import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENT_ROUTES_FILE, clientRoutes } from './client-routes';
import { REFERENCE_FOLDER, referencePages } from './reference';

writeFileSync(CLIENT_ROUTES_FILE, clientRoutes());

const pages = referencePages();
rmSync(REFERENCE_FOLDER, { recursive: true, force: true });
mkdirSync(REFERENCE_FOLDER);
for (const [name, text] of Object.entries(pages)) writeFileSync(join(REFERENCE_FOLDER, name), text);
