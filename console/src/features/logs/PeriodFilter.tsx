import { CalendarRange } from 'lucide-react';
import type { ReactNode } from 'react';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { Options, TextField } from '../../components/fields';
import { toLocal } from '../../lib/local-time';
import { between, LAST_HOUR, type Period } from './period';

const RECENT = [
  { value: '-15m', label: 'Last 15 minutes' },
  { value: LAST_HOUR, label: 'Last hour' },
  { value: '-6h', label: 'Last 6 hours' },
  { value: '-24h', label: 'Last 24 hours' },
  { value: '-7d', label: 'Last 7 days' },
  { value: '-30d', label: 'Last 30 days' },
];
const CHOSEN = { value: '', label: 'Chosen times' };

interface Props {
  period: Period;
  /** The times that the period stands for, once the server has said. */
  times: Period | undefined;
  onChange(period: Period): void;
}

function TimesDialog({ period, times = period, onChange, onClose }: Props & { onClose(): void }): ReactNode {
  const { field, values } = useForm({
    since: toLocal(times.since, 'seconds'),
    until: toLocal(times.until ?? '', 'seconds'),
  });
  const show = async (): Promise<void> => {
    const [start, end] = [Date.parse(values.since), Date.parse(values.until)];
    if (!(start < end)) throw new Error('The period must end after it begins.');
    onChange(between(start, end));
  };
  const time = { type: 'datetime-local', step: 1, required: true };
  return (
    <FormDialog title="Logs between two times" submit="Show" onSubmit={show} onClose={onClose}>
      <TextField label="From" {...time} {...field('since')} />
      <TextField label="Until" {...time} {...field('until')} />
      <small>The times are in {Intl.DateTimeFormat().resolvedOptions().timeZone}.</small>
    </FormDialog>
  );
}

export function PeriodFilter(props: Props): ReactNode {
  const { period, onChange } = props;
  const isRecent = !period.until && RECENT.some(({ value }) => value === period.since);
  return (
    <>
      <label className="filter">
        <span>Period</span>
        <select
          value={isRecent ? period.since : CHOSEN.value}
          onChange={({ target }) => onChange({ since: target.value })}
        >
          <Options options={isRecent ? RECENT : [CHOSEN, ...RECENT]} />
        </select>
      </label>
      <DialogButton icon={CalendarRange} dialog={(close) => <TimesDialog {...props} onClose={close} />}>
        Choose times
      </DialogButton>
    </>
  );
}
