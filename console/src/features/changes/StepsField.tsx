import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../../components/Button';
import { EntryList } from '../../components/EntryList';
import type { Bound } from '../../components/Form';
import { CheckField, TextField } from '../../components/fields';
import { type FileFields, NEW_EDIT, NEW_FILE, NEW_STEP, type StepFields } from './draft-form';

const CODE = { rows: 4, spellCheck: false };

/** Binds the fields of one entry. `prefix` is the start of their names in the API. */
function fieldsIn<Entry>(prefix: string, entry: Entry, onChange: (entry: Entry) => void) {
  return <Name extends keyof Entry & string>(name: Name): Bound<Entry[Name]> => ({
    name: prefix + name,
    value: entry[name],
    onChange: (value) => onChange({ ...entry, [name]: value }),
  });
}

function Entries<Entry>({
  noun,
  blank,
  children,
  name,
  value,
  onChange,
}: Bound<Entry[]> & {
  noun: string;
  blank: Entry;
  children(field: ReturnType<typeof fieldsIn<Entry>>): ReactNode;
}): ReactNode {
  return (
    <>
      <EntryList noun={noun} value={value} onChange={onChange}>
        {(entry, change, index) => children(fieldsIn(`${name}.${index}.`, entry, change))}
      </EntryList>
      <div>
        <Button icon={Plus} onClick={() => onChange([...value, blank])}>
          Add a {noun.toLowerCase()}
        </Button>
      </div>
    </>
  );
}

function fileFields(field: ReturnType<typeof fieldsIn<FileFields>>): ReactNode {
  return (
    <>
      <div className="columns">
        <TextField
          label="Path"
          hint="On Linux. It is written before the commands run."
          required
          {...field('path')}
        />
        <TextField label="Mode" hint="Optional, such as 640." {...field('mode')} />
      </div>
      <CheckField label="Give the whole text" {...field('whole')} />
      {field('whole').value ? (
        <TextField label="Text" {...CODE} {...field('content')} />
      ) : (
        <Entries noun="Replacement" blank={NEW_EDIT} {...field('edits')}>
          {(edit) => (
            <div className="columns">
              <TextField
                label="Find"
                hint="It must occur exactly once."
                required
                {...CODE}
                {...edit('find')}
              />
              <TextField label="Replace with" {...CODE} {...edit('replace')} />
            </div>
          )}
        </Entries>
      )}
    </>
  );
}

function stepFields(field: ReturnType<typeof fieldsIn<StepFields>>): ReactNode {
  const required = field('files').value.length === 0;
  return (
    <>
      <TextField
        label="Nodes"
        hint="One node on each line, in the order to change them. All must have the same platform."
        rows={2}
        required
        {...field('nodes')}
      />
      <div className="columns">
        <TextField
          label="Commands"
          hint="Nocturne enters the mode, commits and saves. Write a stored secret as {{secret:name}}."
          required={required}
          {...CODE}
          {...field('commands')}
        />
        <TextField
          label="Rollback"
          hint="The lines that undo them."
          required={required}
          {...CODE}
          {...field('rollback')}
        />
      </div>
      <Entries noun="File" blank={NEW_FILE} {...field('files')}>
        {fileFields}
      </Entries>
    </>
  );
}

export function StepsField({ inSteps, ...steps }: Bound<StepFields[]> & { inSteps: boolean }): ReactNode {
  const [first = NEW_STEP, ...rest] = steps.value;
  return (
    <div className="stack change-lines">
      {inSteps ? (
        <Entries noun="Step" blank={NEW_STEP} {...steps}>
          {stepFields}
        </Entries>
      ) : (
        stepFields(fieldsIn('', first, (step) => steps.onChange([step, ...rest])))
      )}
    </div>
  );
}
