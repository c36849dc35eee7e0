import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useSession } from '../../api/session';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { SecretField, TextField } from '../../components/fields';
import { Page } from '../../components/Page';
import { toast } from '../../components/Toasts';
import { SlackLink } from '../slack/SlackLink';
import { Holder } from './rights';
import { Tokens } from './Tokens';

function PasswordDialog({ onClose }: { onClose(): void }): ReactNode {
  const { field, values } = useForm({ currentPassword: '', newPassword: '', again: '' });
  const change = async (): Promise<void> => {
    const { again, ...passwords } = values;
    if (again !== passwords.newPassword) throw new Error('The two new passwords differ');
    await api.call('change-password', passwords);
    toast('Your password is changed, and your other sessions have ended');
  };
  return (
    <FormDialog title="Change password" submit="Change" onSubmit={change} onClose={onClose}>
      <TextField
        label="Current password"
        type="password"
        autoComplete="current-password"
        required
        {...field('currentPassword')}
      />
      <SecretField label="New password" hint="At least 8 characters" required {...field('newPassword')} />
      <SecretField label="Repeat the new password" required {...field('again')} />
    </FormDialog>
  );
}

export default function AccountPage(): ReactNode {
  const { userId, userName, rights } = useSession();
  const change = (
    <DialogButton dialog={(close) => <PasswordDialog onClose={close} />}>Change password</DialogButton>
  );
  return (
    <Page title="Account" summary={<Holder name={userName} rights={rights} />} actions={change}>
      <Tokens userId={userId} />
      <SlackLink />
    </Page>
  );
}
