import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Navigate, useParams } from 'react-router';
import { useCan } from '../../api/session';
import { SideTabs } from '../../components/filters';
import { Page } from '../../components/Page';
import { Empty } from '../../components/states';
import { Credentials } from '../access/Credentials';
import { Groups } from '../access/Groups';
import { AllTokens } from '../access/Tokens';
import { Users } from '../access/Users';
import { Mcp } from '../mcp/Mcp';
import { Channels } from '../messages/Channels';
import { Providers } from '../providers/Providers';
import { Settings } from '../settings/Settings';
import { Skills } from '../settings/Skills';
import { SignOn } from '../sign-on/SignOn';
import { Slack } from '../slack/Slack';
import { Sources } from '../sources/Sources';
import { CommandPolicy } from '../ssh/CommandPolicy';
import { HostKeys } from '../ssh/HostKeys';

const SECTIONS = [
  { path: 'users', label: 'Users', Content: Users },
  { path: 'groups', label: 'Groups', Content: Groups },
  { path: 'sign-on', label: 'Single sign-on', Content: SignOn },
  { path: 'tokens', label: 'Tokens', Content: AllTokens },
  { path: 'credentials', label: 'Credentials', Content: Credentials },
  { path: 'host-keys', label: 'Host keys', Content: HostKeys },
  { path: 'policy', label: 'Command policy', Content: CommandPolicy },
  { path: 'skills', label: 'Skills', Content: Skills },
  { path: 'providers', label: 'Providers', Content: Providers },
  { path: 'sources', label: 'Sources', Content: Sources },
  { path: 'mcp', label: 'MCP', Content: Mcp },
  { path: 'channels', label: 'Channels', Content: Channels },
  { path: 'slack', label: 'Slack', Content: Slack },
  { path: 'settings', label: 'Settings', Content: Settings },
];

export default function AdminPage(): ReactNode {
  const can = useCan();
  const { section } = useParams();
  const current = SECTIONS.find(({ path }) => path === section);
  if (!can('administer')) {
    return (
      <Page title="Admin">
        <Empty icon={Lock} title="These pages are for administrators" />
      </Page>
    );
  }
  if (!current) return <Navigate to="/admin/users" replace />;
  return (
    <Page title="Admin">
      <SideTabs
        label="Administration"
        tabs={SECTIONS.map(({ path, label }) => ({ to: `/admin/${path}`, label }))}
      >
        <current.Content />
      </SideTabs>
    </Page>
  );
}
