import { useEffect, useRef } from 'react';
import { useBlocker } from 'react-router';

/** Something on screen that can hold text which is not stored yet. */
interface Editor {
  isUnsaved(): boolean;
  /** A dialog asks only about the editors inside it. */
  element?: Element | null;
  /** It keeps its text when another page of the console opens. */
  outlivesPage?: boolean;
}

const editors = new Set<Editor>();

/** Makes the console ask before a link, a closing dialog or a reload drops the editor's text. */
export function useUnsaved(editor: Editor): void {
  useEffect(() => {
    editors.add(editor);
    return () => void editors.delete(editor);
  });
}

function unsavedEditors(): Editor[] {
  return [...editors].filter((editor) => editor.isUnsaved());
}

function confirmLoss(lost: Editor[]): boolean {
  return lost.length === 0 || confirm('What you have written is not saved. Discard it?');
}

export function hasUnsaved(): boolean {
  return unsavedEditors().some(({ outlivesPage }) => !outlivesPage);
}

/** Whether an element may be removed. It asks the user if that would drop unsaved text. */
export function mayDiscard(container: Element | null): boolean {
  return confirmLoss(unsavedEditors().filter(({ element }) => container?.contains(element ?? null)));
}

export function mayDiscardAll(): boolean {
  return confirmLoss(unsavedEditors());
}

/** Asks before a link, Back, a reload or closing the tab drops unsaved text. The shell calls it once. */
export function useLeaveWarning(): void {
  const blocker = useBlocker(
    ({ currentLocation, nextLocation }) =>
      currentLocation.pathname !== nextLocation.pathname &&
      !confirmLoss(unsavedEditors().filter(({ outlivesPage }) => !outlivesPage)),
  );
  useEffect(() => blocker.reset?.(), [blocker]);
  useEffect(() => {
    const warn = (event: Event): void => {
      if (unsavedEditors().length > 0) event.preventDefault();
    };
    window.addEventListener('beforeunload', warn);
    return () => window.removeEventListener('beforeunload', warn);
  }, []);
}

function contentOf(form: HTMLFormElement | null): string {
  const controls = form?.querySelectorAll<HTMLInputElement>('input, textarea, select') ?? [];
  return JSON.stringify([...controls].map(({ value, checked }) => [value, checked]));
}

/**
 * Guards a form that has a text area, once a person has changed any of its fields. A form of short fields is
 * quick to fill in again, so it is left without a question.
 */
export function useUnsavedForm() {
  const ref = useRef<HTMLFormElement>(null);
  const state = useRef({ touched: false, saving: false, saved: '' }).current;
  // Until a person touches the form, any change comes from loading or from being emptied after a save.
  useEffect(() => {
    if (!state.touched) state.saved = contentOf(ref.current);
  });
  useUnsaved({
    get element() {
      return ref.current;
    },
    isUnsaved: () =>
      state.touched &&
      !state.saving &&
      Boolean(ref.current?.querySelector('textarea')) &&
      contentOf(ref.current) !== state.saved,
  });
  const touch = (): void => {
    state.touched = true;
  };
  return {
    formProps: { ref, onChangeCapture: touch, onClickCapture: touch, onKeyDownCapture: touch },
    /** Runs the form's action, which may leave the page without a question. */
    async saving(save: () => Promise<unknown>): Promise<void> {
      state.saving = true;
      try {
        await save();
        state.touched = false;
      } finally {
        state.saving = false;
      }
    },
  };
}
