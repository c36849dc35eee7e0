import type { ReactNode } from 'react';
import { Page } from '../../components/Page';
import { Editor } from './Editor';
import { SCRIPTS } from './parts';

export default function NewScriptPage(): ReactNode {
  return (
    <Page title="New script" parent={SCRIPTS}>
      <Editor />
    </Page>
  );
}
