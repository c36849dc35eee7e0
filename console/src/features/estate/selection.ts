import { useState } from 'react';
import { type ObjectRow, ROOT_ID } from './objects';

/** The objects that are ticked in a list or a tree. */
export interface Selection {
  objects: ObjectRow[];
  has(object: ObjectRow): boolean;
  /** With `shown`, all of those from the last one toggled to this one change together. */
  toggle(object: ObjectRow, shown?: ObjectRow[]): void;
  add(objects: ObjectRow[]): void;
  clear(): void;
}

export function isSelectable(object: ObjectRow): boolean {
  return object.id !== ROOT_ID && object.class !== 'interface';
}

export function useSelection(): Selection {
  const [chosen, setChosen] = useState(new Map<number, ObjectRow>());
  const [anchorId, setAnchorId] = useState<number>();
  const set = (objects: ObjectRow[], on: boolean): void =>
    setChosen((before) => {
      const next = new Map(before);
      for (const object of objects.filter(isSelectable)) {
        if (on) next.set(object.id, object);
        else next.delete(object.id);
      }
      return next;
    });
  return {
    objects: [...chosen.values()],
    has: ({ id }) => chosen.has(id),
    toggle(object, shown = []) {
      const ends = [anchorId, object.id].map((end) => shown.findIndex(({ id }) => id === end));
      const range = ends.includes(-1) ? [object] : shown.slice(Math.min(...ends), Math.max(...ends) + 1);
      set(range, !chosen.has(object.id));
      setAnchorId(object.id);
    },
    add: (objects) => set(objects, true),
    clear() {
      setChosen(new Map());
      setAnchorId(undefined);
    },
  };
}
