import { type KeyboardEvent, type ReactNode, type SyntheticEvent, useState } from 'react';
import { useSingleAction } from '../api/queries';
import { useUnsavedForm } from '../lib/unsaved';
import { Button } from './Button';
import { Dialog, type DialogProps } from './Dialog';
import { FormErrors } from './FormErrors';

export interface Bound<Value> {
  /** The API's name for the field. An error that names it is shown beside the field. */
  name: string;
  value: Value;
  onChange(value: Value): void;
}

export interface FormState<Values> {
  values: Values;
  field<Name extends keyof Values & string>(name: Name): Bound<Values[Name]>;
}

/** A form's values. Spread `field('name')` into a field. */
export function useForm<Values extends object>(initial: Values): FormState<Values> {
  const [values, setValues] = useState(initial);
  return {
    values,
    field: (name) => ({
      name,
      value: values[name],
      onChange: (value) => setValues((before) => ({ ...before, [name]: value })),
    }),
  };
}

interface FormProps {
  /** The label of the button. */
  submit: string;
  danger?: boolean;
  /** If it throws, the error is shown and the form keeps its values. */
  onSubmit(): Promise<unknown>;
  onCancel?(): void;
  children: ReactNode;
}

function submitOnCtrlEnter(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.stopPropagation();
  event.currentTarget.requestSubmit();
}

export function Form({ submit, danger, onSubmit, onCancel, children }: FormProps): ReactNode {
  const unsaved = useUnsavedForm();
  const { start, error, isPending } = useSingleAction(() => unsaved.saving(onSubmit));
  const send = (event: SyntheticEvent): void => {
    event.preventDefault();
    // Otherwise React would also submit a form that contains this form's dialog.
    event.stopPropagation();
    start();
  };
  return (
    <form className="stack" onSubmit={send} onKeyDown={submitOnCtrlEnter} {...unsaved.formProps}>
      <FormErrors error={error}>{children}</FormErrors>
      <div className="row form-buttons">
        <Button type="submit" variant={danger ? 'danger' : 'primary'} disabled={isPending}>
          {submit}
        </Button>
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
      </div>
    </form>
  );
}

/** A form in a dialog, which closes once it has been submitted. */
export function FormDialog({ title, wide, onClose, onSubmit, ...form }: FormProps & DialogProps): ReactNode {
  return (
    <Dialog title={title} wide={wide} onClose={onClose}>
      <Form {...form} onSubmit={() => onSubmit().then(onClose)} onCancel={onClose} />
    </Dialog>
  );
}
