import { type ReactNode, useState } from 'react';
import type { Bound } from './Form';
import { useFieldError } from './FormErrors';
import { Checkbox, TextField } from './fields';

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

/** Checkboxes for choosing any number of options from a short list. */
export function ChoicesField<Value extends string>(props: ChoicesProps<Value>): ReactNode {
  const { label, hint, name, value: chosen, onChange, options } = props;
  const error = useFieldError(name, label);
  return (
    <FieldGroup label={label} hint={hint}>
      <div className="choices">
        {options.map(({ value, ...option }) => (
          <Checkbox
            key={value}
            name={name}
            label={option.label ?? value}
            hint={option.hint}
            value={chosen.includes(value)}
            onChange={(on) => onChange(on ? [...chosen, value] : chosen.filter((other) => other !== value))}
          />
        ))}
      </div>
      {error}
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
