import { AllowNotifications } from './AllowNotifications';
import './inbox.css';
import { CheckCheck, CircleCheck, Mail } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useAction, useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { State } from '../../components/Badge';
import { Filter } from '../../components/filters';
import { Card, Page } from '../../components/Page';
import { Empty, Loaded, Paged } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import { useParam } from '../../lib/url';
import { WaitingList } from '../approvals/WaitingList';
import { useWaiting } from '../approvals/waiting';
import { MESSAGE_TYPES, type Message, MessageType, markRead } from '../messages/messages';
import { useUnread } from './InboxCount';
import { InboxTabs } from './InboxTabs';

function MessageRow({ message }: { message: Message }): ReactNode {
  const { id, approvalId, approvalState, read } = message;
  const { mutate: mark } = useAction(() => markRead(id));
  const end = (
    <>
      {approvalState && <State state={approvalState} />} <Time at={message.createdAt} />
    </>
  );
  return (
    <Row
      lead={<MessageType type={message.type} />}
      detail={<span className="clamp">{message.body.slice(0, 400)}</span>}
      end={end}
    >
      <Link
        className="item-link message-title"
        data-read={read}
        to={approvalId ? `/approvals/${approvalId}` : `/messages/${id}`}
        onClick={() => approvalId && !read && mark()}
      >
        {!read && <span className="unseen">Unread: </span>}
        {message.title}
      </Link>
    </Row>
  );
}

function Messages(): ReactNode {
  const [type, setType] = useParam('type');
  const [unread, setUnread] = useParam('unread');
  const unreadCount = useUnread();
  const messages = useList('list-messages', { type, unread }, { live: ['messages', 'approvals'] });
  const newest = messages.data?.[0];
  const types = Object.entries(MESSAGE_TYPES).map(([value, { label }]) => ({ value, label }));
  const actions = (
    <>
      <Filter label="Type" value={type} onChange={setType} options={types} />
      <Filter
        label="Show"
        any="All"
        value={unread}
        onChange={setUnread}
        options={[{ value: 'true', label: 'Unread' }]}
      />
      {/* The API marks messages of every type as read, including those that a filter hides. */}
      {newest && unreadCount > 0 && !type && (
        <ActionButton
          icon={CheckCheck}
          action={() => api.call('mark-all-messages-read', { upTo: newest.id })}
        >
          Mark all read
        </ActionButton>
      )}
    </>
  );
  const empty = (
    <Empty icon={Mail} title={type || unread ? 'No message matches' : 'No messages'}>
      Tasks and operators write here when they have something to tell you.
    </Empty>
  );
  return (
    <Card title="Messages" flush actions={actions}>
      <Paged list={messages} empty={empty}>
        {(items) => (
          <ul className="rows">
            {items.map((message) => (
              <MessageRow key={message.id} message={message} />
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

export default function InboxPage(): ReactNode {
  const empty = (
    <Empty icon={CircleCheck} title="Nothing waits for you">
      Approvals and questions appear here as soon as a run asks.
    </Empty>
  );
  return (
    <Page title="Inbox" actions={<AllowNotifications />}>
      <InboxTabs />
      <Card title="Waiting for you" flush>
        <Loaded query={useWaiting()}>{(waiting) => <WaitingList waiting={waiting} empty={empty} />}</Loaded>
      </Card>
      <Messages />
    </Page>
  );
}
