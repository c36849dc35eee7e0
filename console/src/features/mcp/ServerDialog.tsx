import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import type { InputOf, ItemOf } from '../../api/types';
import { LinesField } from '../../components/compound-fields';
import { FormDialog, type FormState, useForm } from '../../components/Form';
import { CheckField, NumberField, SelectField, TextField } from '../../components/fields';

export type Server = ItemOf<'list-mcp-servers'>;

const TRANSPORTS: { value: Server['transport']; label: string }[] = [
  { value: 'http', label: 'Streamable HTTP' },
  { value: 'stdio', label: "A program on Nocturne's host (stdio)" },
];

const EMPTY_CONNECTION = {
  transport: 'http' as Server['transport'],
  url: '',
  headers: [] as string[],
  command: '',
  args: [] as string[],
  env: [] as string[],
};
type Connection = typeof EMPTY_CONNECTION;

function pairsOf(lines: string[], separator: string, label: string): Record<string, string> {
  const pairs = lines.map((line, index) => {
    const at = line.indexOf(separator);
    if (at < 1) throw new Error(`${label}: line ${index + 1} needs a name, "${separator}" and a value`);
    return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
  });
  return Object.fromEntries(pairs);
}

function connectionFrom({
  transport,
  url,
  headers,
  command,
  args,
  env,
}: Connection): InputOf<'create-mcp-server'>['connection'] {
  return transport === 'http'
    ? { transport, url, headers: pairsOf(headers, ':', 'Headers') }
    : { transport, command, args, env: pairsOf(env, '=', 'Environment') };
}

function ConnectionFields({ field, values }: FormState<Connection>): ReactNode {
  return (
    <>
      <SelectField label="Transport" options={TRANSPORTS} {...field('transport')} />
      {values.transport === 'http' ? (
        <div key="http" className="stack">
          <TextField label="URL" type="url" required autoComplete="off" {...field('url')} />
          <LinesField label="Headers" hint="Such as Authorization: Bearer TOKEN" {...field('headers')} />
        </div>
      ) : (
        <div key="stdio" className="stack">
          <TextField
            label="Program"
            hint="It runs as Nocturne's own user, and only where NOCTURNE_MCP_STDIO=1 is set"
            required
            autoComplete="off"
            {...field('command')}
          />
          <LinesField label="Arguments" {...field('args')} />
          <LinesField label="Environment" hint="NAME=value. It gets only these and PATH" {...field('env')} />
        </div>
      )}
    </>
  );
}

export function ServerDialog({ server, onClose }: { server?: Server; onClose(): void }): ReactNode {
  const {
    name = '',
    description = '',
    timeoutSeconds = 60,
    enabled = true,
    transport = 'http',
  } = server ?? {};
  const { field, values } = useForm({ name, description, timeoutSeconds, enabled });
  const [replacing, setReplacing] = useState(!server);
  const connection = useForm({ ...EMPTY_CONNECTION, transport });
  const save = async (): Promise<void> => {
    await (server
      ? api.call('update-mcp-server', {
          ...values,
          name,
          connection: replacing ? connectionFrom(connection.values) : undefined,
        })
      : api.call('create-mcp-server', { ...values, connection: connectionFrom(connection.values) }));
  };
  return (
    <FormDialog
      title={server ? `Edit ${name}` : 'New MCP server'}
      submit={replacing ? 'Connect and save' : 'Save'}
      onSubmit={save}
      onClose={onClose}
    >
      {!server && (
        <TextField
          label="Name"
          hint="Small letters, digits and dashes"
          required
          autoComplete="off"
          {...field('name')}
        />
      )}
      <TextField
        label="What it is for"
        hint="Tells the model when to load its tools"
        required
        {...field('description')}
      />
      {server && (
        <CheckField
          label="Replace its connection"
          hint="The stored one is secret, so it is not shown. Another address clears the read-only marks"
          name="replacing"
          value={replacing}
          onChange={setReplacing}
        />
      )}
      {replacing && <ConnectionFields {...connection} />}
      <NumberField label="Seconds to wait for an answer" min={1} max={3600} {...field('timeoutSeconds')} />
      <CheckField label="Enabled" {...field('enabled')} />
    </FormDialog>
  );
}
