import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate, useParams } from 'react-router';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import { ActionButton } from '../../components/ActionButton';
import { Page } from '../../components/Page';
import { Loaded } from '../../components/states';
import { Editor } from './Editor';
import { SCRIPTS } from './parts';

const CONFIRM = {
  title: 'Delete this script?',
  text: 'Anything that uses this script will fail. Its past runs stay.',
  verb: 'Delete',
};

export default function ScriptPage(): ReactNode {
  const navigate = useNavigate();
  const { name = '' } = useParams();
  const query = useApi('get-script', { name });
  const remove = useCan()('administer') && (
    <ActionButton
      icon={Trash2}
      aria-label="Delete"
      confirm={CONFIRM}
      action={() => api.call('delete-script', { name }).then(() => navigate(SCRIPTS.to))}
    />
  );
  return (
    <Loaded query={query}>
      {(script) => (
        <Page title={script.name} parent={SCRIPTS} summary={script.description} actions={remove}>
          <Editor key={script.id} script={script} />
        </Page>
      )}
    </Loaded>
  );
}
