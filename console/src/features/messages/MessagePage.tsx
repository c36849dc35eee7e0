import { ArrowRight, Check } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useVisible } from '../../api/events';
import { useAction, useApi } from '../../api/queries';
import { Badge } from '../../components/Badge';
import { Button, LinkButton } from '../../components/Button';
import { Card, Page } from '../../components/Page';
import { Loaded, Notice } from '../../components/states';
import { Time } from '../../components/Time';
import { useId } from '../../lib/url';
import { type Message, MessageType, markRead } from './messages';

const READ_AFTER_MS = 30_000;

function OpenMessage({ message }: { message: Message }): ReactNode {
  const { id, read, link } = message;
  const { mutate: mark, error } = useAction(() => markRead(id));
  const visible = useVisible();
  useEffect(() => {
    if (read || !visible) return;
    const timer = setTimeout(mark, READ_AFTER_MS);
    return () => clearTimeout(timer);
  }, [read, visible, mark]);

  const summary = (
    <>
      <MessageType type={message.type} /> {read && <Badge icon={Check}>Read</Badge>}{' '}
      <Time at={message.createdAt} />
    </>
  );
  const actions = (
    <>
      {!read && (
        <Button icon={Check} onClick={() => mark()}>
          Mark read
        </Button>
      )}
      {link && (
        <LinkButton variant="primary" icon={ArrowRight} to={link} onClick={() => mark()}>
          Open {link.slice(1).replace('s/', ' ')}
        </LinkButton>
      )}
    </>
  );
  return (
    <Page
      title={message.title}
      parent={{ to: '/inbox', label: 'Inbox' }}
      summary={summary}
      actions={actions}
      narrow
    >
      {error && <Notice tone="bad">{error.message}</Notice>}
      <Card>
        <p className="plain">{message.body}</p>
      </Card>
    </Page>
  );
}

export default function MessagePage(): ReactNode {
  return (
    <Loaded query={useApi('get-message', { id: useId() })}>
      {(message) => <OpenMessage message={message} />}
    </Loaded>
  );
}
