import { type ReactNode, useState } from 'react';
import { useSingleAction } from '../api/queries';
import { Button, type ButtonProps } from './Button';
import { FormDialog } from './Form';
import { toast } from './Toasts';

interface Props extends ButtonProps {
  action(): Promise<unknown>;
  /** Asks for confirmation first. `verb` is the label of the confirming button. */
  confirm?: { title: string; text: ReactNode; verb: string };
  /** The message to show after success. */
  done?: string;
}

/** A button that makes one change: it is disabled meanwhile, and a refusal is shown. */
export function ActionButton({ action, confirm, done, ...button }: Props): ReactNode {
  const [asking, setAsking] = useState(false);
  const act = async (): Promise<void> => {
    await action();
    if (done) toast(done);
  };
  const { start, isPending } = useSingleAction(act, ({ message }) => toast(message, 'bad'));
  return (
    <>
      <Button
        {...button}
        disabled={button.disabled || isPending}
        onClick={() => (confirm ? setAsking(true) : start())}
      />
      {asking && confirm && (
        <FormDialog
          title={confirm.title}
          submit={confirm.verb}
          danger
          onSubmit={act}
          onClose={() => setAsking(false)}
        >
          <p>{confirm.text}</p>
        </FormDialog>
      )}
    </>
  );
}
