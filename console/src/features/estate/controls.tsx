import { type ReactNode, type SyntheticEvent, useEffect, useEffectEvent, useState } from 'react';
import { Button, type ButtonProps } from '../../components/Button';
import type { Bound } from '../../components/Form';
import { CheckField, TextField } from '../../components/fields';
import { ObjectPicker } from '../../components/ObjectPicker';
import './controls.css';

const TYPING_PAUSE_MS = 200;

/** A button that opens a dialog, whose form starts afresh each time. */
export function DialogButton({
  dialog,
  ...button
}: ButtonProps & { dialog(close: () => void): ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {open && dialog(() => setOpen(false))}
    </>
  );
}

/** A filter of free text, which reports what was typed after a short pause. */
export function SearchFilter(props: {
  label: string;
  placeholder?: string;
  value: string;
  onChange(value: string): void;
}): ReactNode {
  const { label, placeholder, value, onChange } = props;
  const [typed, setTyped] = useState({ text: value, over: value });
  // The address may change by itself, as when going back.
  if (typed.over !== value) setTyped({ text: typed.text.trim() === value ? typed.text : value, over: value });
  const report = useEffectEvent(onChange);
  const wanted = typed.text.trim();
  useEffect(() => {
    if (wanted === value) return;
    const timer = setTimeout(() => report(wanted), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [wanted, value]);
  return (
    <label className="filter">
      <span>{label}</span>
      <input
        type="search"
        placeholder={placeholder}
        maxLength={255}
        value={typed.text}
        onChange={({ target }) => setTyped({ text: target.value, over: value })}
      />
    </label>
  );
}

/** Whether any of the texts holds what was searched for, in any letter case. */
export function mentions(search: string, ...texts: string[]): boolean {
  return texts.some((text) => text.toLowerCase().includes(search.toLowerCase()));
}

export function FieldGroup({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <fieldset className="field-group stack tight">
      <legend>{label}</legend>
      {hint && <small>{hint}</small>}
      {children}
    </fieldset>
  );
}

interface ChoicesProps<Value> extends Bound<Value[]> {
  label: string;
  hint?: ReactNode;
  options: { value: Value; label?: string; hint?: string }[];
}

/** Any number of a few options. */
export function ChoicesField<Value extends string>(props: ChoicesProps<Value>): ReactNode {
  const { label, hint, name, value: chosen, onChange, options } = props;
  return (
    <FieldGroup label={label} hint={hint}>
      <div className="choices">
        {options.map(({ value, ...option }) => (
          <CheckField
            key={value}
            name={name}
            label={option.label ?? value}
            hint={option.hint}
            value={chosen.includes(value)}
            onChange={(on) => onChange(on ? [...chosen, value] : chosen.filter((other) => other !== value))}
          />
        ))}
      </div>
    </FieldGroup>
  );
}

/** A list of texts, one on each line. Blank lines are not part of it. */
export function LinesField({
  value,
  onChange,
  hint,
  ...field
}: Bound<string[]> & { label: string; hint?: string }): ReactNode {
  const [text, setText] = useState(value.join('\n'));
  const change = (typed: string): void => {
    setText(typed);
    onChange(typed.split('\n').filter((line) => line.trim() !== ''));
  };
  const rows = Math.min(Math.max(value.length + 1, 2), 10);
  return (
    <TextField
      {...field}
      hint={hint ? `${hint}. One on each line` : 'One on each line'}
      rows={rows}
      spellCheck={false}
      value={text}
      onChange={change}
    />
  );
}

/** An object in a form. A name that was typed but not chosen stops the form, which would otherwise go on without it. */
export function ObjectField({
  label,
  value,
  onChange,
}: {
  label: string;
  value: number | null | undefined;
  onChange(id: number | null): void;
}): ReactNode {
  const requireChoice = ({ target }: SyntheticEvent): void => {
    if (target instanceof HTMLInputElement)
      target.setCustomValidity(target.value.trim() && 'Choose one of the matches, or empty this field');
  };
  return (
    <div className="object-field" onInput={requireChoice}>
      <ObjectPicker
        label={label}
        value={value ?? undefined}
        onChange={(object) => onChange(object?.id ?? null)}
      />
    </div>
  );
}

/** A secret that is being stored. The browser must not fill in the password of whoever is logged in. */
export function SecretField(
  props: Bound<string> & { label: string; hint?: string; required?: boolean },
): ReactNode {
  return <TextField type="password" autoComplete="new-password" {...props} />;
}

/** Leaves out the fields that were left empty. */
export function filled<Values extends object>(values: Values): Partial<Values> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== '')) as Partial<Values>;
}

/** Only what was edited is sent, so that a form does not undo what somebody else changed meanwhile. */
export function edited<Values extends object>(before: Values, now: Values): Partial<Values> {
  const differs = ([name, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(before[name as keyof Values]);
  return Object.fromEntries(Object.entries(now).filter(differs)) as Partial<Values>;
}
