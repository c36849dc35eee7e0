import './assistant.css';
import { History as HistoryIcon, SquarePen, Unplug } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { useCan } from '../../api/session';
import { Button } from '../../components/Button';
import { Empty, Loaded } from '../../components/states';
import { ChatTools } from './ChatTools';
import { Composer } from './Composer';
import { Conversation } from './Conversation';
import { type Showing, useChat, useProfile } from './chats';
import { History } from './History';
import { Welcome } from './QuickPrompts';
import { StatusChip } from './StatusChip';
import { useAssistant } from './state';

interface Props extends Showing {
  /** `h1` where it is the page. */
  heading: 'h1' | 'h2';
  /** The buttons that move the assistant between the panel, the page and its own window. */
  controls?: ReactNode;
}

function NoProvider(): ReactNode {
  return (
    <Empty icon={Unplug} title="No AI provider is configured yet">
      {useCan()('administer') ? (
        <>
          Add one on the <Link to="/setup">setup page</Link>. No restart is needed.
        </>
      ) : (
        'Ask an administrator to add one.'
      )}
    </Empty>
  );
}

/** The assistant, the same in the panel, the page and its own window. */
export function ChatView({ heading: Heading, controls, chatId, onSelect }: Props): ReactNode {
  const { compose, setUnsent } = useAssistant();
  const [browsing, setBrowsing] = useState(false);
  const profile = useProfile();
  const chat = useChat(chatId);
  const name = profile.data?.name ?? 'Assistant';

  function select(id: number | undefined): void {
    setUnsent((before) => ({ ...before, choices: {} }));
    onSelect(id);
    compose();
  }
  const unconfigured = profile.data?.providers.length === 0;
  return (
    <div className="chat">
      {Heading === 'h1' && <title>{`${chat.data?.title ?? 'Assistant'} · Nocturne`}</title>}
      <div className="chat-head">
        <Heading className="clip">{name}</Heading>
        <span className="chat-status" role="status">
          <StatusChip chatId={chatId} />
        </span>
        <Button variant="quiet" icon={SquarePen} aria-label="New chat" onClick={() => select(undefined)} />
        <Button
          variant="quiet"
          icon={HistoryIcon}
          aria-label="Chat history"
          onClick={() => setBrowsing(true)}
        />
        {controls}
      </div>
      {chat.data && <ChatTools chat={chat.data} />}
      {chatId === undefined ? (
        <div className="chat-body">{!unconfigured && profile.data && <Welcome />}</div>
      ) : (
        <Conversation key={chatId} query={chat} />
      )}
      <div className="chat-foot stack tight">
        <Loaded query={profile}>
          {(loaded) =>
            unconfigured ? (
              <NoProvider />
            ) : (
              <Composer profile={loaded} chat={chat.data} chatId={chatId} onSelect={onSelect} />
            )
          }
        </Loaded>
      </div>
      {browsing && <History chatId={chatId} onSelect={select} onClose={() => setBrowsing(false)} />}
    </div>
  );
}
