import { PanelRight, SquareArrowOutUpRight } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Navigate, useNavigate, useParams } from 'react-router';
import { Button } from '../../components/Button';
import { ChatView } from './ChatView';
import { chatIdIn, pathOf, popOut, useChat } from './chats';
import { useAssistant } from './state';

function FullPage({ chatId }: { chatId: number | undefined }): ReactNode {
  const { place, pagePath } = useAssistant();
  const navigate = useNavigate();
  const exists = useChat(chatId).isSuccess;
  useEffect(() => {
    if (exists || chatId === undefined) place({ chatId });
  }, [exists, chatId, place]);

  function dock(): void {
    place({ panel: 'open' });
    void navigate(pagePath);
  }
  const controls = (
    <span className="assistant-roomy">
      <Button variant="quiet" icon={PanelRight} aria-label="Dock beside the page" onClick={dock} />
      <Button
        variant="quiet"
        icon={SquareArrowOutUpRight}
        aria-label="Pop out into its own window"
        onClick={() => popOut(chatId)}
      />
    </span>
  );
  return (
    <ChatView heading="h1" chatId={chatId} onSelect={(id) => navigate(pathOf(id))} controls={controls} />
  );
}

export default function AssistantPage(): ReactNode {
  const { id } = useParams();
  const { chatId: last } = useAssistant();
  return id ? <FullPage chatId={chatIdIn(id)} /> : <Navigate to={pathOf(last)} replace />;
}
