import { Link2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { CopyButton } from '../../components/CopyButton';
import { Card } from '../../components/Page';

/** A card for the account page. It renders nothing unless Slack is set up. */
export function SlackLink(): ReactNode {
  const [code, setCode] = useState<string>();
  const options = { pollMs: code ? 1000 : undefined };
  const { team, link } = useApi('get-slack-link', {}, options).data ?? {};
  if (link && code) setCode(undefined);
  if (!team) return null;
  if (link) {
    const unlink = (
      <ActionButton action={() => api.call('unlink-slack', { id: link.id })}>Unlink</ActionButton>
    );
    return (
      <Card title="Slack" actions={unlink}>
        <p>
          Member <code>{link.member}</code> of {team} asks and approves as you.
        </p>
      </Card>
    );
  }
  const issue = async (): Promise<void> => setCode((await api.call('create-slack-code')).code);
  const start = (
    <ActionButton icon={Link2} action={issue}>
      {code ? 'New code' : 'Link Slack'}
    </ActionButton>
  );
  return (
    <Card title="Slack" actions={start}>
      {code ? (
        <>
          <p>
            Within 10 minutes, send this to the Nocturne app in {team}, in a direct message. Whoever sends it
            will act as you, so give it to nobody.
          </p>
          <div className="row">
            <code>{code}</code>
            <CopyButton label="Copy the code" text={() => code} />
          </div>
        </>
      ) : (
        <p>Link your account in {team} to ask and approve there, with your own rights.</p>
      )}
    </Card>
  );
}
