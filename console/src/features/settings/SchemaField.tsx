import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../../components/Button';
import { ChoicesField, LinesField } from '../../components/compound-fields';
import { EntryList } from '../../components/EntryList';
import { CheckField, Field, NumberField, SelectField, TextField } from '../../components/fields';
import { inWords } from '../../lib/format';
import { blankFor, type Control, controlFor, type Schema } from './schema';

const ENTRY = 'Entry';

interface Props {
  schema: Schema;
  /** As the API names the value in a refusal: `value.0.pattern`. */
  path: string;
  label: string;
  value: unknown;
  onChange(value: unknown): void;
  optional?: boolean;
}

/** The value is of the type that the schema says, or else not given yet. */
function bound<Value>({ schema, path, label, value, onChange }: Props, blank: Value) {
  return {
    name: path,
    label,
    hint: schema.description,
    value: (value ?? blank) as Value,
    onChange,
  };
}

function textOf(props: Props) {
  const { optional, onChange } = props;
  return {
    ...bound(props, ''),
    onChange: (text: string) => onChange(optional && text === '' ? undefined : text),
  };
}

function NumberControl(props: Props): ReactNode {
  const { type, minimum, maximum } = props.schema;
  const change = (number: number): void => props.onChange(Number.isNaN(number) ? undefined : number);
  return (
    <NumberField
      {...bound(props, Number.NaN)}
      onChange={change}
      required={!props.optional}
      min={minimum}
      max={maximum}
      step={type === 'integer' ? 1 : 'any'}
    />
  );
}

function ChoiceControl(props: Props): ReactNode {
  const options = (props.schema.enum ?? []).map((value) => ({ value, label: value }));
  const blank = props.optional || props.value === undefined ? [{ value: '', label: '' }] : [];
  return <SelectField {...textOf(props)} options={[...blank, ...options]} />;
}

function FieldsControl({ schema, path, value, onChange }: Props): ReactNode {
  const fields = (value ?? {}) as Record<string, unknown>;
  return (
    <div className="columns">
      {Object.entries(schema.properties ?? {}).map(([name, property]) => (
        <SchemaField
          key={name}
          schema={property}
          path={`${path}.${name}`}
          label={inWords(name)}
          optional={!schema.required?.includes(name)}
          value={fields[name]}
          onChange={(changed) => onChange({ ...fields, [name]: changed })}
        />
      ))}
    </div>
  );
}

function EntriesControl({ schema: { items = {} }, path, value, onChange }: Props): ReactNode {
  const entries = (value ?? []) as unknown[];
  return (
    <div className="stack tight">
      <EntryList noun={ENTRY} value={entries} onChange={onChange}>
        {(entry, change, index) => (
          <FieldsControl
            schema={items}
            path={`${path}.${index}`}
            label={ENTRY}
            value={entry}
            onChange={change}
          />
        )}
      </EntryList>
      <div>
        <Button icon={Plus} onClick={() => onChange([...entries, blankFor(items)])}>
          Add entry
        </Button>
      </div>
    </div>
  );
}

/** The form cannot be submitted while the text is not JSON. */
function JsonControl(props: Props): ReactNode {
  const [text, setText] = useState(JSON.stringify(props.value, null, 2) ?? '');
  const change = (area: HTMLTextAreaElement): void => {
    setText(area.value);
    try {
      props.onChange(props.optional && area.value === '' ? undefined : JSON.parse(area.value));
      area.setCustomValidity('');
    } catch (error) {
      area.setCustomValidity(`This is not JSON: ${(error as Error).message}`);
    }
  };
  return (
    <Field label={`${props.label}, as JSON`} name={props.path} hint={props.schema.description}>
      {(control) => (
        <textarea
          {...control}
          rows={8}
          spellCheck={false}
          value={text}
          onChange={({ target }) => change(target)}
        />
      )}
    </Field>
  );
}

const CONTROLS: Record<Control, (props: Props) => ReactNode> = {
  switch: (props) => <CheckField {...bound(props, props.schema.default === true)} />,
  number: NumberControl,
  choice: ChoiceControl,
  line: (props) => <TextField {...textOf(props)} autoComplete="off" />,
  text: (props) => <TextField {...textOf(props)} rows={16} />,
  choices: (props) => (
    <ChoicesField
      {...bound<string[]>(props, [])}
      options={(props.schema.items?.enum ?? []).map((value) => ({ value }))}
    />
  ),
  lines: (props) => <LinesField {...bound<string[]>(props, [])} />,
  entries: EntriesControl,
  fields: FieldsControl,
  json: JsonControl,
};

export function SchemaField(props: Props): ReactNode {
  const Chosen = CONTROLS[controlFor(props.schema)];
  return <Chosen {...props} />;
}
