import type { ReactNode } from 'react';
import { useApi } from '../api/queries';
import type { Slot } from '../api/types';
import type { Bound } from './Form';
import { SelectField } from './fields';

export function SlotField(field: Bound<Slot>): ReactNode {
  const { data } = useApi('list-providers');
  const options = data?.slots.map(({ name }) => {
    const owner = data.items.find(({ slots }) => slots.includes(name));
    return { value: name, label: owner ? `${name} (${owner.model})` : name };
  });
  return <SelectField label="Model slot" {...field} options={options ?? [field.value]} />;
}
