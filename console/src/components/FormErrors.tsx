import { createContext, type ReactNode, use, useEffect, useState } from 'react';
import { InputError } from '../api/http';
import { describeIssue, fieldOf, type Issue } from '../lib/refusals';
import { Notice } from './states';

interface Errors {
  issues: Issue[];
  /** The label of each field on screen, by its name in the API. */
  labels: Map<string, string>;
}

const ErrorsContext = createContext<Errors>({ issues: [], labels: new Map() });

/** What is wrong with the field of this name or, without a name, with none of the fields. */
function messageFor({ issues, labels }: Errors, name?: string): string {
  return issues
    .filter(({ path }) => fieldOf(path, [...labels.keys()]) === name)
    .map((issue) => describeIssue(issue, labels))
    .join('; ');
}

/** In a long form, the field may be far from the button that was pressed. */
function reveal(element: HTMLElement | null): void {
  element?.parentElement?.scrollIntoView({ block: 'nearest' });
}

/** The message to show beside a field, if the form's last refusal was about it. */
export function useFieldError(name: string, label: string, id?: string): ReactNode {
  const errors = use(ErrorsContext);
  const { labels } = errors;
  useEffect(() => {
    labels.set(name, label);
    return () => void labels.delete(name);
  }, [labels, name, label]);
  const message = messageFor(errors, name);
  if (!message) return null;
  return (
    <p id={id} ref={reveal} className="field-error" role="alert">
      {message}
    </p>
  );
}

/** Passes each part of an error to the field that it is about, and shows the rest below the fields. */
export function FormErrors({ error, children }: { error: Error | null; children: ReactNode }): ReactNode {
  const [labels] = useState(() => new Map<string, string>());
  const issues = error instanceof InputError ? error.issues : error ? [{ text: error.message }] : [];
  const rest = messageFor({ issues, labels });
  return (
    <ErrorsContext value={{ issues, labels }}>
      {children}
      {rest && <Notice tone="bad">{rest}</Notice>}
    </ErrorsContext>
  );
}
