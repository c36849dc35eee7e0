import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { useSession } from '../../api/session';
import type { ReplyOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { Output } from '../../components/Code';
import { CopyButton } from '../../components/CopyButton';
import { Card, Page } from '../../components/Page';
import { Time } from '../../components/Time';

type Issued = ReplyOf<'create-token'>;

export default function CliLoginPage(): ReactNode {
  const { userName } = useSession();
  const [issued, setIssued] = useState<Issued>();
  const issue = async (): Promise<void> => setIssued(await api.call('create-cli-session'));
  return (
    <Page title="Log in on the command line" narrow>
      <Card>
        <p>
          Paste the token where <code>nocturne login --sso</code> asks for it. Whoever has it can act as{' '}
          {userName}, so give it to nobody.
        </p>
        {issued && <Output value={issued.token} />}
        <div className="row">
          {issued ? (
            <>
              <CopyButton label="Copy the token" named text={() => issued.token} />
              <span className="muted">Expires {issued.expiresAt && <Time at={issued.expiresAt} />}</span>
            </>
          ) : (
            <ActionButton variant="primary" action={issue}>
              Show a token
            </ActionButton>
          )}
        </div>
      </Card>
    </Page>
  );
}
