import { skipToken, useQuery } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { api } from '../api/http';
import { useApi } from '../api/queries';
import type { ObjectName, ReplyOf } from '../api/types';
import { Button } from './Button';
import { useFieldError } from './FormErrors';

const SHOWN = 8;
const PLACEHOLDERS = { node: 'Node', container: 'Container' };

type Only = keyof typeof PLACEHOLDERS;

/** Only a node's name is unique, so the others are named with their parent. */
function fullName({ name, class: kind, ancestors }: ReplyOf<'get-object'>): string {
  return kind === 'node' || ancestors.length < 2 ? name : `${ancestors.at(-1)?.name}/${name}`;
}

interface Props {
  label: string;
  /** An object's id. */
  value: number | undefined;
  onChange(object: ObjectName | undefined): void;
  /** The one class of object to offer. */
  only?: Only;
}

/** Finds one node or container by part of its name, alias or address. Enter takes the best match. */
export function ObjectPicker({ label, value, onChange, only }: Props): ReactNode {
  const [text, setText] = useState('');
  const name = text.trim();
  const chosen = useApi('get-object', value === undefined ? skipToken : { object: value }, { live: [] });
  const { data: matches } = useQuery({
    queryKey: ['search-objects', name, only],
    queryFn: () => api.call('search-objects', { name, class: only }),
    enabled: name !== '',
  });
  const choose = (object: ObjectName | undefined): void => {
    setText('');
    onChange(object);
  };

  if (value !== undefined) {
    return (
      <div className="filter">
        <span>{label}</span>
        <Button icon={X} title="Clear" onClick={() => choose(undefined)}>
          {chosen.data ? fullName(chosen.data) : `Object ${value}`}
        </Button>
      </div>
    );
  }
  return (
    <div className="picker">
      <label className="filter">
        <span>{label}</span>
        <input
          type="search"
          placeholder={only ? PLACEHOLDERS[only] : 'Node or container'}
          maxLength={255}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter') return;
            event.preventDefault();
            if (matches?.[0]) choose(matches[0]);
          }}
        />
      </label>
      {matches && (
        <div className="card picker-matches">
          {matches.length === 0 && <p className="muted">Nothing matches.</p>}
          {matches.slice(0, SHOWN).map((object) => (
            <Button key={object.id} variant="quiet" onClick={() => choose(object)}>
              {object.name}{' '}
              <small>{object.within ? `${object.class} in ${object.within}` : object.class}</small>
            </Button>
          ))}
          {matches.length > SHOWN && <small>There are more. Type more of the name, or "site/name".</small>}
        </div>
      )}
    </div>
  );
}

/**
 * A form field for an object. A name that was typed but not chosen blocks the form, so that it is not
 * silently ignored.
 */
export function ObjectField({
  label,
  name = label,
  value,
  onChange,
  only,
}: {
  label: string;
  name?: string;
  value: number | null | undefined;
  onChange(id: number | null): void;
  only?: Only;
}): ReactNode {
  const error = useFieldError(name, label);
  const requireChoice = ({ target }: SyntheticEvent): void => {
    if (target instanceof HTMLInputElement)
      target.setCustomValidity(target.value.trim() && 'Choose one of the matches, or empty this field');
  };
  return (
    <div className="object-field" onInput={requireChoice}>
      <ObjectPicker
        label={label}
        only={only}
        value={value ?? undefined}
        onChange={(object) => onChange(object?.id ?? null)}
      />
      {error}
    </div>
  );
}
