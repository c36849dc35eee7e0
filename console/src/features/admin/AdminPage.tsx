import type { ReactNode } from 'react';
import { Navigate, useParams } from 'react-router';
import { SideTabs } from '../../components/filters';
import { Page } from '../../components/Page';
import type { AdminTab } from './admin-tab';

const TABS = Object.values(
  import.meta.glob<AdminTab[]>('../*/admin-tabs.ts', { eager: true, import: 'adminTabs' }),
)
  .flat()
  .sort((a, b) => a.order - b.order);

export default function AdminPage(): ReactNode {
  const { section } = useParams();
  const current = TABS.find(({ path }) => path === section);
  if (!current) return <Navigate to="/admin/users" replace />;
  return (
    <Page title="Admin">
      <SideTabs
        label="Administration"
        tabs={TABS.map(({ path, label }) => ({ to: `/admin/${path}`, label }))}
      >
        <current.Content />
      </SideTabs>
    </Page>
  );
}
