import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useRef, useState } from 'react';
import { inWords } from '../lib/format';
import type { Bound } from './Form';
import { useFieldError } from './FormErrors';

interface Labelled {
  label: string;
  hint?: ReactNode;
}

interface Control {
  id: string;
  name: string;
  'aria-describedby': string;
  'aria-invalid': boolean;
}

/** A label and a hint around any control. A refusal that names it is shown below it. */
export function Field(props: Labelled & { name: string; children(control: Control): ReactNode }): ReactNode {
  const { label, hint, name, children } = props;
  const id = useId();
  const error = useFieldError(name, label, `${id}-error`);
  const describedBy = error ? `${id}-error ${id}-hint` : `${id}-hint`;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, name, 'aria-describedby': describedBy, 'aria-invalid': Boolean(error) })}
      {error}
      <small id={`${id}-hint`}>{hint}</small>
    </div>
  );
}

type InputProps = Omit<ComponentProps<'input'>, keyof Bound<string>>;

interface TextProps extends Labelled, Bound<string>, InputProps {
  /** Makes it a text area. */
  rows?: number;
  /** Fills the field when Tab is pressed while it is empty. The next Tab moves on. */
  suggest?(): Promise<string>;
}

function useSuggestion({ value, onChange, suggest }: TextProps) {
  const [status, setStatus] = useState('Tab suggests a value.');
  const asked = useRef(false);
  const latest = useRef(value);
  latest.current = value;

  async function onKeyDown(event: KeyboardEvent): Promise<void> {
    if (!suggest || event.key !== 'Tab' || event.shiftKey || value !== '' || asked.current) return;
    event.preventDefault();
    asked.current = true;
    setStatus('Preparing a suggestion…');
    try {
      const suggestion = await suggest();
      if (latest.current === '') onChange(suggestion);
      setStatus('');
    } catch (error) {
      setStatus(`No suggestion: ${(error as Error).message}`);
    }
  }
  const onFocus = (): void => {
    asked.current = false;
  };
  return { status: suggest && value === '' ? status : '', handlers: { onKeyDown, onFocus } };
}

export function TextField(props: TextProps): ReactNode {
  const { label, hint, name, value, onChange, rows, suggest: _, ...input } = props;
  const { status, handlers } = useSuggestion(props);
  const shared = {
    ...handlers,
    value,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  const hints = (hint || status) && (
    <>
      {hint} <span aria-live="polite">{status}</span>
    </>
  );
  return (
    <Field label={label} hint={hints} name={name}>
      {(control) =>
        rows ? (
          <textarea rows={rows} {...(input as ComponentProps<'textarea'>)} {...control} {...shared} />
        ) : (
          <input {...input} {...control} {...shared} />
        )
      }
    </Field>
  );
}

/** A whole number. While the field is empty its value is NaN, which the form does not let through. */
export function NumberField({ value, onChange, ...rest }: Labelled & Bound<number> & InputProps): ReactNode {
  return (
    <TextField
      type="number"
      required
      {...rest}
      value={Number.isNaN(value) ? '' : String(value)}
      onChange={(text) => onChange(text === '' ? Number.NaN : Number(text))}
    />
  );
}

export type Option<Value extends string = string> = Value | { value: Value; label: string };

export function Options({ options }: { options: readonly Option[] }): ReactNode {
  return options
    .map((option) => (typeof option === 'string' ? { value: option, label: inWords(option) } : option))
    .map(({ value, label }) => (
      <option key={value} value={value}>
        {label}
      </option>
    ));
}

export function SelectField<Value extends string>(
  props: Labelled & Bound<Value> & { options: readonly Option<NoInfer<Value>>[] },
): ReactNode {
  const { value, onChange, options, ...field } = props;
  return (
    <Field {...field}>
      {(control) => (
        <select {...control} value={value} onChange={(event) => onChange(event.target.value as Value)}>
          <Options options={options} />
        </select>
      )}
    </Field>
  );
}

export function Checkbox({ label, hint, name, value, onChange }: Labelled & Bound<boolean>): ReactNode {
  return (
    <label className="check">
      <input
        type="checkbox"
        name={name}
        checked={value}
        onChange={(event) => onChange(event.target.checked)}
      />
      <span>
        {label} {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

export function CheckField(props: Labelled & Bound<boolean>): ReactNode {
  const error = useFieldError(props.name, props.label);
  return (
    <>
      <Checkbox {...props} />
      {error}
    </>
  );
}

/** A secret that is being stored. The browser must not fill in the password of whoever is logged in. */
export function SecretField(
  props: Bound<string> & { label: string; hint?: string; required?: boolean },
): ReactNode {
  return <TextField type="password" autoComplete="new-password" {...props} />;
}
