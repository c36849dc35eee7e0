import './alerts.css';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import type { ReplyOf } from '../../api/types';
import { Button } from '../../components/Button';
import { Output, Quoting } from '../../components/Code';
import { CopyButton } from '../../components/CopyButton';
import { Dialog } from '../../components/Dialog';
import { DialogButton } from '../../components/DialogButton';
import { Form, useForm } from '../../components/Form';
import { SelectField, TextField } from '../../components/fields';
import { Facts } from '../../components/Page';
import { Loaded, Notice } from '../../components/states';
import { LatestAlert, useSenders } from './senders';

type Connection = ReplyOf<'create-alert-sender'>;

const LOOPBACK = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])(:|\/|$)/i;

interface FormProps extends ReplyOf<'list-alert-senders'> {
  onCreated(connection: Connection): void;
  onCancel(): void;
}

function SenderForm({ formats, publicUrl, onCreated, onCancel }: FormProps): ReactNode {
  const { values, field } = useForm({
    format: formats[0]?.name ?? '',
    name: '',
    baseUrl: publicUrl ?? location.origin,
  });
  const create = async (): Promise<void> =>
    onCreated(await api.call('create-alert-sender', { ...values, name: values.name || values.format }));
  return (
    <Form submit="Create the token" onSubmit={create} onCancel={onCancel}>
      <div className="columns">
        <SelectField
          label="Sender"
          options={formats.map(({ name, label }) => ({ value: name, label }))}
          {...field('format')}
        />
        <TextField
          label="Name"
          placeholder={values.format}
          maxLength={100}
          autoComplete="off"
          {...field('name')}
        />
      </div>
      <TextField
        label="Nocturne's address"
        hint="As the sender reaches it."
        type="url"
        required
        {...field('baseUrl')}
      />
      {LOOPBACK.test(values.baseUrl) && (
        <Notice tone="info">
          Only a sender on Nocturne's own machine can reach this address. For any other, give the address of
          your reverse proxy, or start Nocturne with <code>--host</code>.
        </Notice>
      )}
      <p className="muted">
        The token can only send alerts. It does not expire, and works while your account does.
      </p>
    </Form>
  );
}

function CopyableFields({ fields }: { fields: Record<string, string> }): ReactNode {
  const facts = Object.entries(fields).map(([name, value]) => [
    name,
    <span key={name} className="copyable">
      <code>{value}</code>
      <CopyButton label={`Copy ${name}`} text={() => value} />
    </span>,
  ]);
  return <Facts facts={Object.fromEntries(facts)} />;
}

function Step({ text, fields, paste, number }: Connection['steps'][number] & { number: number }): ReactNode {
  return (
    <div className="stack tight">
      <p>
        <Quoting text={text} />
      </p>
      {fields && <CopyableFields fields={fields} />}
      {paste && (
        <div className="copyable">
          <Output value={paste} />
          <CopyButton label={`Copy the text of step ${number}`} text={() => paste} />
        </div>
      )}
    </div>
  );
}

function FirstAlert({ tokenId }: Connection): ReactNode {
  const sender = useSenders().data?.items.find((item) => item.tokenId === tokenId && item.heardAt);
  if (!sender) return <Notice tone="info">Waiting for the first alert. It will appear here.</Notice>;
  return (
    <Notice tone={sender.unreadable ? 'bad' : 'good'}>
      <strong>
        {sender.unreadable ? 'Something arrived, but it could not be read.' : 'An alert has arrived.'}
      </strong>{' '}
      <LatestAlert {...sender} />
    </Notice>
  );
}

/** Only the dialog holds the token, so it is gone when the dialog closes. */
function Steps({ connection, onClose }: { connection: Connection; onClose(): void }): ReactNode {
  return (
    <>
      <Notice tone="warn">These steps hold the token. It is not shown again after you close them.</Notice>
      <ol className="setup-steps">
        {connection.steps.map((step, index) => (
          <li key={step.text}>
            <Step {...step} number={index + 1} />
          </li>
        ))}
      </ol>
      <div role="status">
        <FirstAlert {...connection} />
      </div>
      <div className="row">
        <Button onClick={onClose}>Done</Button>
      </div>
    </>
  );
}

function ConnectDialog({ onClose }: { onClose(): void }): ReactNode {
  const senders = useSenders();
  const [connection, setConnection] = useState<Connection>();
  return (
    <Dialog title="Connect monitoring" wide onClose={onClose}>
      {connection ? (
        <Steps connection={connection} onClose={onClose} />
      ) : (
        <Loaded query={senders}>
          {(list) => <SenderForm {...list} onCreated={setConnection} onCancel={onClose} />}
        </Loaded>
      )}
    </Dialog>
  );
}

export function ConnectButton(): ReactNode {
  return (
    <DialogButton icon={Plus} dialog={(close) => <ConnectDialog onClose={close} />}>
      Connect monitoring
    </DialogButton>
  );
}
