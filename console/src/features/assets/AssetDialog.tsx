import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import { type Bound, FormDialog, useForm } from '../../components/Form';
import { SelectField, TextField } from '../../components/fields';
import { ObjectField } from '../../components/ObjectPicker';
import { edited } from '../../lib/form-values';
import { type Asset, type Attribute, constraintsOf, textOf, useSchema } from './assets';

function PropertyField({ attribute, ...bound }: Bound<string> & { attribute: Attribute }): ReactNode {
  const { label, type } = attribute;
  const field = { ...bound, label, hint: constraintsOf(attribute) };
  const choices = type === 'boolean' ? ['yes', 'no'] : attribute.choices;
  if (choices.length === 0)
    return <TextField {...field} placeholder={type === 'date' ? 'YYYY-MM-DD' : undefined} />;
  return <SelectField {...field} options={['', ...choices].map((value) => ({ value, label: value }))} />;
}

interface Props {
  /** The one to edit. */
  asset?: Asset;
  /** What a new one is linked to at first. */
  object?: { id: number; name: string };
  onClose(): void;
}

export function AssetDialog({ asset, object, onClose }: Props): ReactNode {
  const navigate = useNavigate();
  const schema = useSchema();
  const [initial] = useState({ name: asset?.name ?? object?.name ?? '' });
  const { values, field } = useForm(initial);
  const [objectId, setObjectId] = useState(object?.id ?? null);
  // Only what was typed is sent, so that the form does not undo what somebody else changed meanwhile.
  const [typed, setTyped] = useState(new Map<string, string>());
  const save = async (): Promise<unknown> => {
    const properties = Object.fromEntries(typed);
    if (asset) return api.call('update-asset', { ...edited(initial, values), properties, id: asset.id });
    const { id } = await api.call('create-asset', {
      ...values,
      properties,
      object: objectId ?? undefined,
    });
    return navigate(`/register/${id}`);
  };
  return (
    <FormDialog
      title={asset ? `Edit ${asset.name}` : 'New asset'}
      submit="Save"
      wide
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" required maxLength={255} {...field('name')} />
      {!asset && <ObjectField label="Linked to" value={objectId} onChange={setObjectId} />}
      <div className="columns">
        {schema?.map((attribute) => (
          <PropertyField
            key={attribute.name}
            attribute={attribute}
            name={attribute.name}
            value={typed.get(attribute.name) ?? (asset ? textOf(asset, attribute.name) : '')}
            onChange={(text) => setTyped(new Map(typed).set(attribute.name, text))}
          />
        ))}
      </div>
    </FormDialog>
  );
}
