import { Check, EyeOff, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { useCan } from '../../api/session';
import type { ItemOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { Button, type ButtonProps } from '../../components/Button';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';

export type Observation = ItemOf<'list-observations'>;

/** `compact` is for a list: icons alone. */
export function Review({ observation, compact }: { observation: Observation; compact?: boolean }): ReactNode {
  const can = useCan();
  const [dismissing, setDismissing] = useState(false);
  const { values, field } = useForm({ reason: '' });
  const review = (state: Observation['state'], reason?: string): Promise<unknown> =>
    api.call('review-observation', { id: observation.id, state, reason });
  const labelled = (label: string): ButtonProps =>
    compact ? { variant: 'quiet', 'aria-label': label } : { children: label };

  if (!can('use-assistant')) return null;
  return (
    <span className="joined">
      {observation.state === 'new' ? (
        <ActionButton icon={Check} {...labelled('Acknowledge')} action={() => review('acknowledged')} />
      ) : (
        <ActionButton icon={Undo2} {...labelled('Mark as new')} action={() => review('new')} />
      )}
      {observation.state !== 'dismissed' && (
        <Button icon={EyeOff} {...labelled('Dismiss')} onClick={() => setDismissing(true)} />
      )}
      {dismissing && (
        <FormDialog
          title="Dismiss this observation"
          submit="Dismiss"
          onSubmit={() => review('dismissed', values.reason)}
          onClose={() => setDismissing(false)}
        >
          <p>{observation.title}</p>
          <TextField
            label="Reason"
            hint="The operator is told, so that it learns what does not matter."
            rows={2}
            {...field('reason')}
          />
        </FormDialog>
      )}
    </span>
  );
}
