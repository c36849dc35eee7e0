import { Link2, MessagesSquare, Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi, useList } from '../../api/queries';
import type { ItemOf, ReplyOf } from '../../api/types';
import { State } from '../../components/Badge';
import { LinesField } from '../../components/compound-fields';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { SecretField, TextField } from '../../components/fields';
import { Card, Facts } from '../../components/Page';
import { actionsColumn, RemoveButton } from '../../components/row-actions';
import { Empty, Loaded, Notice, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { filled } from '../../lib/form-values';

type View = ReplyOf<'get-slack'>;
type App = NonNullable<View['app']>;
type Link = ItemOf<'list-slack-links'>;

function AppDialog({ app, onClose }: View & { onClose(): void }): ReactNode {
  const { apiUrl = '', openChannels = [] } = app ?? {};
  const { field, values } = useForm({ appToken: '', botToken: '', apiUrl, openChannels });
  const hint = (prefix: string): string =>
    app ? 'Leave it empty to keep the stored one' : `It begins with ${prefix}`;
  return (
    <FormDialog
      title="Slack"
      submit="Save"
      onSubmit={() => api.call('set-slack', filled(values))}
      onClose={onClose}
    >
      <SecretField label="App-level token" hint={hint('xapp-')} required={!app} {...field('appToken')} />
      <SecretField label="Bot token" hint={hint('xoxb-')} required={!app} {...field('botToken')} />
      <LinesField
        label="Open channels"
        hint="Channel IDs. Everybody in these reads whatever the asker's rights reveal. Elsewhere the answer is a direct message"
        {...field('openChannels')}
      />
      <TextField label="API address" type="url" placeholder="https://slack.com/api/" {...field('apiUrl')} />
    </FormDialog>
  );
}

function Details({ app }: { app: App }): ReactNode {
  const { team, connected, socketError, postError, queued, openChannels } = app;
  return (
    <>
      {socketError && <Notice tone="bad">Cannot connect: {socketError}</Notice>}
      {postError && <Notice tone="warn">The latest message was not sent: {postError}</Notice>}
      <Facts
        facts={{
          Workspace: team,
          Socket: (
            <State state={connected ? 'up' : 'down'}>{connected ? 'Connected' : 'Not connected'}</State>
          ),
          'Messages waiting': queued,
          'Open channels': openChannels.join(', ') || 'None: every answer is a direct message',
        }}
      />
    </>
  );
}

const COLUMNS: Column<Link>[] = [
  { title: 'User', kind: 'main', cell: ({ username }) => username },
  { title: 'Slack member', cell: ({ member }) => <code>{member}</code> },
  { title: 'Linked', cell: ({ createdAt }) => <Time at={createdAt} /> },
  actionsColumn(({ id, username }) => (
    <RemoveButton
      verb="Unlink"
      name={username}
      effect="They can no longer ask or approve in Slack."
      action={() => api.call('unlink-slack', { id })}
    />
  )),
];

function Links(): ReactNode {
  const empty = (
    <Empty icon={Link2} title="Nobody is linked">
      Each person links their own Slack account, under Account.
    </Empty>
  );
  return (
    <Card title="Linked people" flush>
      <Paged list={useList('list-slack-links')} empty={empty}>
        {(links) => <Table items={links} columns={COLUMNS} />}
      </Paged>
    </Card>
  );
}

function Settings({ app }: View): ReactNode {
  const actions = (
    <>
      {app && (
        <RemoveButton
          verb="Disconnect"
          name="Slack"
          effect="The tokens are forgotten, and everybody is unlinked. The chats stay."
          action={() => api.call('remove-slack')}
        />
      )}
      <DialogButton icon={app ? Pencil : Plus} dialog={(close) => <AppDialog app={app} onClose={close} />}>
        {app ? 'Edit' : 'Set up'}
      </DialogButton>
    </>
  );
  return (
    <>
      <Card title="Slack" actions={actions}>
        {app ? (
          <Details app={app} />
        ) : (
          <Empty icon={MessagesSquare} title="Slack is not connected">
            Ask in a thread and approve by button, with no public address. Create the app from the manifest in{' '}
            <code>features/slack/README.md</code>.
          </Empty>
        )}
      </Card>
      {app && <Links />}
    </>
  );
}

export function Slack(): ReactNode {
  return (
    <Loaded query={useApi('get-slack', {}, { pollMs: 3000 })}>{(view) => <Settings {...view} />}</Loaded>
  );
}
