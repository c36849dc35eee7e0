import { type ReactNode, useEffect, useState } from 'react';
import type { SignOnProblem } from '../../../features/sign-on/flow';
import { useApi } from '../api/queries';
import { Notice } from '../components/states';
import { withParams } from '../lib/url';

const PROBLEMS: Record<SignOnProblem, string> = {
  expired: 'That login took too long, or began in another browser. Try again.',
  provider: 'Your identity provider did not log you in. An admin can see why, under Admin, Single sign-on.',
  'no-group': 'You are in no group that may use Nocturne. Ask an admin.',
  disabled: 'Your Nocturne account is disabled. Ask an admin.',
};

function problemInAddress(): string | undefined {
  return Object.entries(PROBLEMS).find(([code]) => location.hash === `#sso=${code}`)?.[1];
}

/** It renders nothing unless single sign-on is set up. */
export function SignOnButton(): ReactNode {
  const { label, loginUrl } = useApi('get-sso-offer').data ?? {};
  const [problem] = useState(problemInAddress);
  const returnTo = location.pathname + location.search;
  useEffect(() => {
    if (problem) history.replaceState(history.state, '', returnTo);
  }, [problem, returnTo]);
  if (!loginUrl) return null;
  return (
    <>
      {problem && <Notice tone="bad">{problem}</Notice>}
      <div className="row">
        <a className="button" data-variant="primary" href={withParams(loginUrl, { returnTo })}>
          Log in with {label}
        </a>
      </div>
      <p className="muted small">Or with a local account:</p>
    </>
  );
}
