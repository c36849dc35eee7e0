import type { Router } from 'express';
import { byId } from '../../core/common/schemas';
import type { RouteTools } from '../raw-routes';
import { exportChat } from './export';

const path = '/v1/chats/:id/export';
const right = 'use-assistant';

export function mount(router: Router, { authenticate, urlInput, document }: RouteTools): void {
  document({
    name: 'export-chat',
    description: 'A chat as a Markdown file, with its calls and their results',
    route: { method: 'GET', path },
    right,
    input: byId,
    produces: 'text/markdown',
  });
  router.get(path, async (request, response) => {
    const { db, actor } = await authenticate(request, response, right);
    const { id } = urlInput(request, byId);
    const markdown = await exportChat(db, actor, id);
    response.attachment(`chat-${id}.md`).send(markdown);
  });
}
