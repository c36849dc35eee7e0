import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { ActionButton } from '../../components/ActionButton';
import { Button } from '../../components/Button';
import { FormDialog, useForm } from '../../components/Form';
import { NumberField } from '../../components/fields';
import { Notice } from '../../components/states';
import { TimeLeft } from '../../components/Time';

function setMinutes(minutes: number): Promise<unknown> {
  return api.call('set-configuration-mode', { minutes });
}

function Start(): ReactNode {
  const [open, setOpen] = useState(false);
  const { values, field } = useForm({ minutes: 15 });
  return (
    <>
      <Button onClick={() => setOpen(true)}>Start…</Button>
      {open && (
        <FormDialog
          title="Start configuration mode"
          submit="Start configuration mode"
          danger
          onSubmit={() => setMinutes(values.minutes)}
          onClose={() => setOpen(false)}
        >
          <p>
            For this long, every Go Nuts chat of yours changes devices without asking you. Dangerous commands
            stay blocked, change policies still hold, and all of it is audited.
          </p>
          <NumberField label="Minutes" min={1} max={240} {...field('minutes')} />
        </FormDialog>
      )}
    </>
  );
}

/** `until` is when configuration mode ends, or null while it is off. */
export function GoNuts({ until }: { until: string | null }): ReactNode {
  if (!until) {
    return (
      <Notice tone="warn" action={<Start />}>
        Go Nuts still asks before a change, until you start configuration mode.
      </Notice>
    );
  }
  return (
    <Notice tone="bad" action={<ActionButton action={() => setMinutes(0)}>End now</ActionButton>}>
      <strong>Changes run without asking.</strong> Configuration mode:{' '}
      <span aria-live="off">
        <TimeLeft until={until} />
      </span>
    </Notice>
  );
}
