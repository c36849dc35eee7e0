import type { ReactNode } from 'react';
import { useNavigate, useParams } from 'react-router';
import { ChatView } from './ChatView';
import { chatIdIn, pathOf } from './chats';

export default function WindowPage(): ReactNode {
  const navigate = useNavigate();
  const chatId = chatIdIn(useParams().id);
  return <ChatView heading="h1" chatId={chatId} onSelect={(id) => navigate(`${pathOf(id)}/window`)} />;
}
