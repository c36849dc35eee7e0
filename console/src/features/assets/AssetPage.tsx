import { Link2, Pencil, Trash2, Unlink } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog } from '../../components/Form';
import { ObjectField } from '../../components/ObjectPicker';
import { Card, Facts, Page } from '../../components/Page';
import { Loaded } from '../../components/states';
import { useId } from '../../lib/url';
import { ROOT_ID } from '../estate/objects';
import { AssetDialog } from './AssetDialog';
import { ASSETS, type AssetDetails, textOf, useSchema } from './assets';
import { ChangeLog } from './ChangeLog';

function LinkDialog({ id, onClose }: { id: number; onClose(): void }): ReactNode {
  const [object, setObject] = useState<number | null>(null);
  const link = async (): Promise<void> => {
    if (object === null) throw new Error('Choose an object');
    await api.call('link-asset', { id, object });
  };
  return (
    <FormDialog title="Link to an object" submit="Link" onSubmit={link} onClose={onClose}>
      <p>A node fills in the properties that are empty.</p>
      <ObjectField label="Object" value={object} onChange={setObject} />
    </FormDialog>
  );
}

function Actions({ asset }: { asset: AssetDetails }): ReactNode {
  const navigate = useNavigate();
  const unlink = {
    title: `Unlink it from ${asset.object}?`,
    text: 'It keeps its properties. Only those with rights on the whole tree will see it.',
    verb: 'Unlink',
  };
  const remove = { title: `Delete ${asset.name}?`, text: 'Its change log stays.', verb: 'Delete' };
  return (
    <>
      <DialogButton icon={Pencil} dialog={(close) => <AssetDialog asset={asset} onClose={close} />}>
        Edit
      </DialogButton>
      <DialogButton icon={Link2} dialog={(close) => <LinkDialog id={asset.id} onClose={close} />}>
        {asset.object ? 'Move…' : 'Link…'}
      </DialogButton>
      {asset.object && (
        <ActionButton
          icon={Unlink}
          confirm={unlink}
          action={() => api.call('unlink-asset', { id: asset.id })}
        >
          Unlink
        </ActionButton>
      )}
      <ActionButton
        icon={Trash2}
        aria-label="Delete"
        confirm={remove}
        action={() => api.call('delete-asset', { id: asset.id }).then(() => navigate(ASSETS.to))}
      />
    </>
  );
}

function OpenAsset({ asset }: { asset: AssetDetails }): ReactNode {
  const { id, objectId, object, differences } = asset;
  const schema = useSchema() ?? [];
  const mayChange = useApi('get-object', { object: objectId ?? ROOT_ID }).data?.rights.control;
  const labelOf = (attribute: string): string =>
    schema.find(({ name }) => name === attribute)?.label ?? attribute;
  const properties = schema.map((attribute) => [attribute.label, textOf(asset, attribute.name) || '–']);
  const reported = differences.map(({ attribute, onNode, problem }) => [
    labelOf(attribute),
    problem ? `${onNode} (not usable: ${problem})` : String(onNode),
  ]);
  const take = mayChange && differences.some(({ problem }) => !problem) && (
    <ActionButton action={() => api.call('autofill-asset', { id, overwrite: true })}>
      Take these values
    </ActionButton>
  );
  const summary = object ? (
    <span>
      Linked to <Link to={`/objects/${objectId}`}>{object}</Link>
    </span>
  ) : (
    'Not linked'
  );
  return (
    <Page
      title={asset.name}
      parent={ASSETS}
      summary={summary}
      actions={mayChange && <Actions asset={asset} />}
    >
      <div className="columns">
        <Card title="Properties">
          <Facts facts={Object.fromEntries(properties)} />
        </Card>
        {differences.length > 0 && (
          <Card title="The node reports different values" actions={take}>
            <Facts facts={Object.fromEntries(reported)} />
          </Card>
        )}
      </div>
      <Card title="Change log" flush>
        <ChangeLog assetId={id} />
      </Card>
    </Page>
  );
}

export default function AssetPage(): ReactNode {
  const query = useApi('get-asset', { id: useId() }, { live: ['assets', 'objects'] });
  return <Loaded query={query}>{(asset) => <OpenAsset asset={asset} />}</Loaded>;
}
