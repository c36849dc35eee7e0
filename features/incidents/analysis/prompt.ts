import { dataSection } from '../../../engine/loop/prompts';
import type { Analysis, Depth } from './requests';

const STEPS: Record<Depth, string> = {
  quick: 'Be quick: from its details, name the main problem and the immediate steps.',
  standard:
    'Read its related events and its history. Say whether this has happened before, what the likely cause is, and what would cure it.',
  thorough:
    'Be thorough. Read its related events over a day, its history and its topology context, and check your theory on the devices. Name the root cause, what is only a consequence, any other alarms that belong here, and what would cure it.',
};

export function analysisPrompt({ incidentId, depth, prompt }: Analysis, incident: object): string {
  return [
    `Analyse incident ${incidentId}. ${STEPS[depth]}`,
    'You can only read: nothing that you call changes anything, and nobody can be asked. End with finish-iteration. Its explanation is what the engineer on call reads, so put the cause first, and say what you could not find out.',
    prompt,
    dataSection('The incident', incident),
  ]
    .filter(Boolean)
    .join('\n\n');
}
