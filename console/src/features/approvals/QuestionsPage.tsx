import { MessageCircleQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import { useList } from '../../api/queries';
import { Card, Page } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { InboxTabs } from '../inbox/InboxTabs';
import { QuestionRow } from './WaitingList';

export default function QuestionsPage(): ReactNode {
  const questions = useList('list-questions', {}, { live: ['questions', 'runs'] });
  return (
    <Page title="Inbox">
      <InboxTabs />
      <Card title="Questions" flush>
        <Paged
          list={questions}
          empty={<Empty icon={MessageCircleQuestion} title="No run has asked you anything" />}
        >
          {(items) => (
            <ul className="rows">
              {items.map((question) => (
                <QuestionRow key={question.id} question={question} />
              ))}
            </ul>
          )}
        </Paged>
      </Card>
    </Page>
  );
}
