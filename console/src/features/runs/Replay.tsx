import { Repeat } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import type { InputOf, Run, Slot } from '../../api/types';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { CheckField, SelectField } from '../../components/fields';
import { SlotField } from '../../components/SlotField';

type Mode = NonNullable<InputOf<'replay-run'>['mode']>;

const MODES: Record<Mode, { label: string; hint: string }> = {
  resume: {
    label: 'Resume where it stopped',
    hint: 'It continues, and can make real changes. A change that was sent is not sent again.',
  },
  rerun: { label: 'Rerun as a dry run', hint: 'It starts again from its prompt, and changes nothing.' },
};

function ReplayDialog({ run, onClose }: { run: Run; onClose(): void }): ReactNode {
  const navigate = useNavigate();
  const modes: [Mode, ...Mode[]] = run.state === 'completed' ? ['rerun'] : ['resume', 'rerun'];
  const { values, field } = useForm({ mode: modes[0], otherModel: false, slot: 'default' as Slot });
  const { mode, otherModel, slot } = values;
  const replay = async (): Promise<void> => {
    const { id } = await api.call('replay-run', {
      id: run.id,
      mode,
      slot: otherModel ? slot : undefined,
    });
    await navigate(mode === 'rerun' ? `/runs/${id}/compare` : `/runs/${id}`);
  };
  const options = modes.map((value) => ({ value, label: MODES[value].label }));
  return (
    <FormDialog title={`Replay run ${run.id}`} submit="Replay" onSubmit={replay} onClose={onClose}>
      <SelectField label="How" hint={MODES[mode].hint} options={options} {...field('mode')} />
      <CheckField label="With another model" {...field('otherModel')} />
      {otherModel && <SlotField {...field('slot')} />}
    </FormDialog>
  );
}

export function Replay({ run }: { run: Run }): ReactNode {
  return (
    <DialogButton icon={Repeat} dialog={(close) => <ReplayDialog run={run} onClose={close} />}>
      Replay
    </DialogButton>
  );
}
