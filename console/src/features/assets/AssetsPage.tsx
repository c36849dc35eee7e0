import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSession } from '../../api/session';
import { DialogButton } from '../../components/DialogButton';
import { Filter } from '../../components/filters';
import { Page } from '../../components/Page';
import { useParam } from '../../lib/url';
import { AssetDialog } from './AssetDialog';
import { AssetList } from './AssetList';
import { AssetTabs } from './assets';

const LINKS = [
  { value: 'true', label: 'Linked' },
  { value: 'false', label: 'Not linked' },
];

export default function AssetsPage(): ReactNode {
  const [linked, setLinked] = useParam('linked');
  const add = useSession().hasControl && (
    <DialogButton variant="primary" icon={Plus} dialog={(close) => <AssetDialog onClose={close} />}>
      New asset
    </DialogButton>
  );
  return (
    <Page title="Assets" actions={add}>
      <AssetTabs />
      <AssetList linked={linked}>
        <Filter label="Link" options={LINKS} value={linked} onChange={setLinked} />
      </AssetList>
    </Page>
  );
}
