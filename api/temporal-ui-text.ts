import type { Request, Response } from 'express';

/** A link to a page of the console, as `summaryOf` writes it. */
const CONSOLE_LINK = /\[([\w ]+)\]\((\/[a-z]+\/\d+)\)/g;

/**
 * Answers the frame in which the Temporal UI shows a workflow's summary and current details.
 * Temporal UI 2.49 leaves that frame empty when it is served under a path, as it is here.
 */
export function renderWorkflowText({ query }: Request, response: Response): void {
  const text = String(query.content ?? '');
  const escaped = text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  const body = escaped.replace(CONSOLE_LINK, '<a href="$2" target="_top">$1</a>');
  const style = `color-scheme: ${query.theme === 'dark' ? 'dark' : 'light'}; font: 14px sans-serif; white-space: pre-wrap`;
  response.set('Content-Security-Policy', "default-src 'none'; style-src 'unsafe-inline'");
  response
    .type('html')
    .send(`<!doctype html><html style="${style}"><body><main>${body}</main></body></html>`);
}
