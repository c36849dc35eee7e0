import { MessageCircleQuestion } from 'lucide-react';
import { createContext, type ReactNode, use } from 'react';
import { Button } from './Button';

/** What a question is about. */
export type Subject =
  | {
      type: 'object' | 'incident' | 'alarm' | 'observation' | 'approval' | 'run' | 'task' | 'operator';
      id: number;
      label: string;
    }
  | { type: 'text'; text: string; question?: string };

export interface FieldToFill {
  form: string;
  field: string;
  /** What the form holds so far. */
  values: Record<string, unknown>;
}

export interface Assistant {
  askAbout?(subject: Subject): void;
  suggest?(field: FieldToFill): Promise<string>;
}

/** A feature's `Provider` supplies the value. Without one, the buttons and hints that need it are not shown. */
export const AssistantContext = createContext<Assistant>({});

export function useAskAbout(): Assistant['askAbout'] {
  return use(AssistantContext).askAbout;
}

/** Returns a function that builds the `suggest` property for a text field of the form. */
export function useSuggest(
  form: string,
  values: object,
): (field: string) => (() => Promise<string>) | undefined {
  const { suggest } = use(AssistantContext);
  return (field) => suggest && (() => suggest({ form, field, values: { ...values } }));
}

export function AskAbout({ subject }: { subject: Subject }): ReactNode {
  const askAbout = useAskAbout();
  return (
    askAbout && (
      <Button icon={MessageCircleQuestion} onClick={() => askAbout(subject)}>
        Ask about this
      </Button>
    )
  );
}
