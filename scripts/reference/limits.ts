import { LIMITS } from './limits-table';
import { page, table } from './markdown';

export function limitsPage(): string {
  return page(
    'Limits',
    'Nocturne refuses or cuts what is past these limits. Words in quotes are part of its message. Limits that you can change\n' +
      'are [settings](settings.md), and `/openapi.json` has the length of every field.',
    'Files must be UTF-8, with any line ends. Patterns from users and models run as RE2 or as wildcards, under a limit of CPU\n' +
      'time. When that is reached, a check or a poll fails, and a redaction hides all of the text.',
    ...Object.entries(LIMITS).flatMap(([area, rows]) => [
      `## ${area}`,
      table(['What', 'Limit', 'Past it'], rows),
    ]),
  );
}
