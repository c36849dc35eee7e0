import { Download, Gauge } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, pathOf } from '../../api/http';
import { Button } from '../../components/Button';
import { CopyButton } from '../../components/CopyButton';
import { FormDialog } from '../../components/Form';
import { Facts } from '../../components/Page';
import { counted, formatCount } from '../../lib/format';
import { AttachmentsButton } from '../knowledge/Attachments';
import type { Chat } from './chats';
import { Promote } from './Promote';

function TokenCounter({ chat: { id, usage } }: { chat: Chat }): ReactNode {
  const [open, setOpen] = useState(false);
  const facts = {
    In: formatCount(usage.inputTokens),
    Out: formatCount(usage.outputTokens),
    Requests: formatCount(usage.requests),
  };
  return (
    <>
      <Button
        variant="quiet"
        icon={Gauge}
        title={`In ${facts.In} / Out ${facts.Out} / Requests ${facts.Requests}`}
        onClick={() => setOpen(true)}
      >
        {counted(usage.inputTokens + usage.outputTokens, 'token')}
      </Button>
      {open && (
        <FormDialog
          title="Tokens of this chat"
          submit="Reset the counter"
          onSubmit={() => api.call('reset-counter-chat', { id })}
          onClose={() => setOpen(false)}
        >
          <Facts facts={facts} />
        </FormDialog>
      )}
    </>
  );
}

export function ChatTools({ chat }: { chat: Chat }): ReactNode {
  const file = pathOf('export-chat', { id: chat.id });
  return (
    <div className="chat-tools small">
      <span className="grow clip muted">{chat.title}</span>
      <TokenCounter chat={chat} />
      <AttachmentsButton kind="chat" id={chat.id} />
      <CopyButton label="Copy the chat" text={async () => (await api.request(file)).text()} />
      <a
        className="button"
        data-variant="quiet"
        href={file}
        download
        title="Export as Markdown"
        aria-label="Export as Markdown"
      >
        <Download />
      </a>
      <Promote chat={chat} />
    </div>
  );
}
