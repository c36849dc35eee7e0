import { MessagesSquare, Trash2 } from 'lucide-react';
import { type MouseEvent, type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { State } from '../../components/Badge';
import { Dialog } from '../../components/Dialog';
import { Empty, Paged } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import { type Chat, pathOf, type Showing } from './chats';

type Props = Showing & { onClose(): void };

function Entry({ chat, chatId, onSelect, onClose }: Props & { chat: Chat }): ReactNode {
  const title = chat.title ?? `Chat ${chat.id}`;
  function open(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    onClose();
    onSelect(chat.id);
  }
  async function remove(): Promise<void> {
    await api.call('delete-chat', { id: chat.id });
    if (chat.id === chatId) onSelect(undefined);
  }
  const confirm = {
    title: 'Delete this chat?',
    text: `"${title}" is stopped and its messages are deleted. The audit log keeps what it did.`,
    verb: 'Delete',
  };
  return (
    <Row
      detail={<Time at={chat.updatedAt} />}
      end={
        <ActionButton
          variant="quiet"
          icon={Trash2}
          aria-label={`Delete ${title}`}
          confirm={confirm}
          action={remove}
        />
      }
    >
      <a className="item-link" href={pathOf(chat.id)} onClick={open}>
        {title}
      </a>{' '}
      {chat.busy && <State state="running" />}
    </Row>
  );
}

export function History(props: Props): ReactNode {
  const [text, setText] = useState('');
  const search = text.trim();
  const chats = useList('list-chats', { search }, { live: search ? [] : ['runs'] });
  return (
    <Dialog title="Chat history" onClose={props.onClose}>
      <input
        type="search"
        aria-label="Search the chats"
        placeholder="Search titles, messages and replies"
        maxLength={200}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <div className="card chat-list">
        <Paged
          list={chats}
          empty={<Empty icon={MessagesSquare} title={search ? 'No chat matches' : 'No chats yet'} />}
        >
          {(items) => (
            <ul className="rows">
              {items.map((chat) => (
                <Entry key={chat.id} chat={chat} {...props} />
              ))}
            </ul>
          )}
        </Paged>
      </div>
    </Dialog>
  );
}
