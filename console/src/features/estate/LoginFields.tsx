import type { ReactNode } from 'react';
import type { FormState } from '../../components/Form';
import { SecretField, TextField } from '../../components/fields';

export const EMPTY_LOGIN = { username: '', password: '', privateKey: '', passphrase: '', enablePassword: '' };

/** All fields of a login must be entered each time, since the API never returns its secrets. */
export function LoginFields({ form: { field, values } }: { form: FormState<typeof EMPTY_LOGIN> }): ReactNode {
  return (
    <>
      <div className="columns">
        <TextField label="SSH user" required autoComplete="off" {...field('username')} />
        <SecretField label="Password" {...field('password')} />
        <SecretField label="Enable or sudo password" {...field('enablePassword')} />
      </div>
      <TextField
        label="Private key"
        hint="In place of a password, or beside it. OpenSSH, PEM or PuTTY format."
        rows={2}
        spellCheck={false}
        autoComplete="off"
        {...field('privateKey')}
      />
      {(values.privateKey || values.passphrase) && (
        <SecretField label="Passphrase of the key" {...field('passphrase')} />
      )}
    </>
  );
}
