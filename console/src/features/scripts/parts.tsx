import type { ReactNode } from 'react';
import { useCan } from '../../api/session';
import type { ReplyOf } from '../../api/types';
import type { Bound } from '../../components/Form';
import { TextField } from '../../components/fields';
import { Tabs } from '../../components/filters';
import './scripts.css';

export type Script = ReplyOf<'get-script'>;

export const SCRIPTS = { to: '/scripts', label: 'Scripts' };

export function ScriptTabs(): ReactNode {
  const tabs = [
    { to: '/scripts', label: 'Library' },
    { to: '/scripts/host-commands', label: 'Host commands' },
  ];
  return useCan()('administer') && <Tabs label="Scripts" tabs={tabs} />;
}

interface SourceProps extends Bound<string> {
  label: string;
  hint: string;
  rows: number;
  required?: boolean;
  placeholder?: string;
}

export function SourceField(props: SourceProps): ReactNode {
  return <TextField className="source" spellCheck={false} autoCapitalize="off" {...props} />;
}

/** What a field holds as JSON, or undefined if it is empty. The API checks its shape. */
export function parseField<Value>(name: string, text: string): Value | undefined {
  try {
    return text.trim() ? JSON.parse(text) : undefined;
  } catch (error) {
    throw new Error(`${name}: It is not JSON. ${(error as Error).message}`);
  }
}
