import type { Subject } from '../../components/assistant';

function quote(text: string): string {
  return `${text.trim().replace(/^/gm, '> ')}\n\n`;
}

/** How a question about something begins. What others wrote is quoted, so that it does not read as the asker's words. */
export function openerFor(subject: Subject): string {
  if (subject.type === 'text') return quote(subject.text);
  const { type, id, label } = subject;
  const questions = {
    object: '',
    alarm: `What is behind alarm ${id}, and what should be done about it?`,
    observation: `Does observation ${id} still hold, and what should be done about it?`,
    approval: `What would the call in approval ${id} do, and what could go wrong?`,
    run: `What happened in run ${id}?`,
    task: `How is task ${id} going?`,
    operator: `What has operator ${id} found lately?`,
  };
  // An object becomes the chat's context instead.
  return type === 'object' ? '' : quote(label) + questions[type];
}
