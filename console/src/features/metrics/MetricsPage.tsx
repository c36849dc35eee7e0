import type { ReactNode } from 'react';
import { Page } from '../../components/Page';
import { MetricList } from './MetricList';

export default function MetricsPage(): ReactNode {
  return (
    <Page title="Metrics">
      <MetricList />
    </Page>
  );
}
