import type { ReactNode } from 'react';
import { useParam } from '../lib/url';
import { ObjectPicker } from './ObjectPicker';

/** An object's id that is kept in the address, and the picker that sets it. */
export function useObjectParam(name: string, label: string): [number | undefined, ReactNode] {
  const [text, setText] = useParam(name);
  const id = Number(text) || undefined;
  return [
    id,
    <ObjectPicker
      key={name}
      label={label}
      value={id}
      onChange={(object) => setText(String(object?.id ?? ''))}
    />,
  ];
}
