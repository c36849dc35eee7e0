import type { Feature } from '../../engine/feature';
import { operations } from './routes';
import { skill } from './skill';
import { pruneVersions } from './versions';

export { filePath } from './access';
export { applyEdits, diffForApproval, textEdits } from './edits';
export { MAX_FILE_BYTES } from './remote';
export { restoreSecrets } from './versions';

export const feature = { skill, operations, retention: [pruneVersions] } as const satisfies Feature;
