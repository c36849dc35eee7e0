import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../../components/Button';
import type { Bound } from '../../components/Form';
import { SelectField, TextField } from '../../components/fields';
import { type CheckFields, NEW_CHECK, takesValue } from './draft-form';
import './changes.css';

const ANY_TIME = [
  { value: 'contains', label: 'Contains' },
  { value: 'not-contains', label: 'Does not contain' },
  { value: 'equals', label: 'Equals' },
  { value: 'matches', label: 'Matches (RE2)' },
  { value: 'not-matches', label: 'Does not match (RE2)' },
  { value: 'at-least', label: 'At least' },
  { value: 'at-most', label: 'At most' },
  { value: 'succeeds', label: 'Succeeds' },
] as const;
const AFTERWARDS = [
  ...ANY_TIME,
  { value: 'unchanged', label: 'Same as before' },
  { value: 'within-percent', label: 'Within % of before' },
] as const;

export function ChecksField({
  noun,
  ownNodeOnly,
  name,
  value: checks,
  onChange,
}: Bound<CheckFields[]> & { noun: 'Pre-check' | 'Post-check'; ownNodeOnly?: boolean }): ReactNode {
  const row = (check: CheckFields, index: number): ReactNode => {
    const field = <Name extends keyof CheckFields>(part: Name): Bound<CheckFields[Name]> => ({
      name: `${name}.${index}.${part}`,
      value: check[part],
      onChange: (value) =>
        onChange(checks.map((other) => (other === check ? { ...check, [part]: value } : other))),
    });
    return (
      <div key={index} className="change-check">
        <TextField label="Command" required {...field('command')} />
        {!ownNodeOnly && <TextField label="Run on" placeholder="Each changed node" {...field('node')} />}
        <SelectField
          label="Expect"
          options={noun === 'Pre-check' ? ANY_TIME : AFTERWARDS}
          {...field('expect')}
        />
        <TextField label="Value" required disabled={!takesValue(check)} {...field('value')} />
        <TextField label="Only this part" placeholder="Optional, RE2" {...field('extract')} />
        <Button
          icon={X}
          variant="quiet"
          aria-label={`Remove ${noun.toLowerCase()} ${index + 1}`}
          onClick={() => onChange(checks.filter((other) => other !== check))}
        />
      </div>
    );
  };
  return (
    <fieldset className="change-checks stack tight">
      <legend>{noun}s</legend>
      {checks.map(row)}
      <div>
        <Button icon={Plus} onClick={() => onChange([...checks, { ...NEW_CHECK }])}>
          Add a {noun.toLowerCase()}
        </Button>
      </div>
    </fieldset>
  );
}
