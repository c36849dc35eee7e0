import type { ReactNode } from 'react';
import { api } from '../api/http';
import type { Question } from '../api/types';
import { ActionButton } from './ActionButton';
import { State } from './Badge';
import { Form, useForm } from './Form';
import { TextField } from './fields';
import { Markdown } from './Markdown';
import { Card } from './Page';
import { TimeLeft } from './Time';

function AnswerBox({ question }: { question: Question }): ReactNode {
  const { values, field } = useForm({ answer: '' });
  const send = (answer: string): Promise<unknown> => api.call('answer-question', { id: question.id, answer });
  if (question.options.length > 0) {
    return (
      <div className="row">
        {[...new Set(question.options)].map((option) => (
          <ActionButton key={option} action={() => send(option)}>
            {option}
          </ActionButton>
        ))}
      </div>
    );
  }
  return (
    <Form submit="Answer" onSubmit={() => send(values.answer)}>
      <TextField label="Your answer" rows={2} required {...field('answer')} />
    </Form>
  );
}

/** A run's question to its user, with the way to answer it while it is pending. */
export function QuestionCard({
  question,
  children,
}: {
  question: Question;
  children?: ReactNode;
}): ReactNode {
  const pending = question.state === 'pending';
  const status = (
    <State state={question.state}>{pending ? <TimeLeft until={question.expiresAt} /> : undefined}</State>
  );
  return (
    <Card title="A question for you" actions={status}>
      <Markdown text={question.text} />
      {pending && <AnswerBox question={question} />}
      {question.answer !== null && <p className="told">{question.answer}</p>}
      {children}
    </Card>
  );
}
