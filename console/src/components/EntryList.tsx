import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from './Button';

interface Props<Entry> {
  /** What one entry is called: "Freeze". */
  noun: string;
  value: Entry[];
  onChange(entries: Entry[]): void;
  children(entry: Entry, change: (entry: Entry) => void, index: number): ReactNode;
}

/** Edits and removes the entries of a list. Its caller adds them. */
export function EntryList<Entry>({ noun, value, onChange, children }: Props<Entry>): ReactNode {
  // A removal moves later entries up. Fields that keep their own text must be created again to move with
  // them.
  const [removals, setRemovals] = useState(0);
  const remove = (index: number): void => {
    setRemovals(removals + 1);
    onChange(value.toSpliced(index, 1));
  };
  return value.map((entry, index) => (
    <fieldset key={`${removals} ${index}`} className="entry stack tight" aria-label={`${noun} ${index + 1}`}>
      <div className="row">
        <strong className="grow">
          {noun} {index + 1}
        </strong>
        <Button
          variant="quiet"
          icon={Trash2}
          aria-label={`Remove ${noun.toLowerCase()} ${index + 1}`}
          onClick={() => remove(index)}
        />
      </div>
      {children(entry, (changed) => onChange(value.with(index, changed)), index)}
    </fieldset>
  ));
}
