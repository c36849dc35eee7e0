import type { ReactNode } from 'react';
import { Card, Page } from '../../components/Page';
import { AssetTabs } from './assets';
import { ChangeLog } from './ChangeLog';

export default function ChangesPage(): ReactNode {
  return (
    <Page title="Assets">
      <AssetTabs />
      <Card flush>
        <ChangeLog />
      </Card>
    </Page>
  );
}
