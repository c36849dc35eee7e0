import { Stethoscope } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useAction } from '../../api/queries';
import type { InputOf } from '../../api/types';
import { Button } from '../../components/Button';
import { Notice } from '../../components/states';

type Input = InputOf<'check-provider'>;

/** A button that tests a provider, and its result. The result is hidden once it is about other values. */
export function useProviderTest(input: Input): { button: ReactNode; result: ReactNode } {
  const { mutate, variables, data, error, isPending } = useAction((given: Input) =>
    api.call('check-provider', given),
  );
  const isCurrent = JSON.stringify(variables) === JSON.stringify(input);
  const button = (
    <Button
      icon={Stethoscope}
      disabled={!input.name || (isPending && isCurrent)}
      onClick={() => mutate(input)}
    >
      Test
    </Button>
  );
  const result = isCurrent && (
    <>
      {isPending && <Notice tone="info">Waiting for the model…</Notice>}
      {error && <Notice tone="bad">{error.message}</Notice>}
      {data && (
        <Notice tone={data.ok ? 'good' : 'bad'}>
          <strong>{data.ok ? 'It works.' : 'It does not work.'}</strong> {data.detail}
          {data.fix && <p>{data.fix}</p>}
        </Notice>
      )}
    </>
  );
  return { button, result };
}

export const ABOUT_TESTS = 'A test makes real tool calls, and costs about 30,000 input tokens.';
