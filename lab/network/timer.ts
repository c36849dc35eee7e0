import type { DeviceState, Session } from './types';

/** Puts back what is in effect now, unless the timer is stopped first. It outlives the session. */
export function startTimer({ state, options }: Session, minutes: number, afterwards?: () => void): void {
  const restores = state.timer?.restores ?? structuredClone(state.running);
  stopTimer(state);
  const fire = (): void => {
    revert(state);
    afterwards?.();
  };
  const clock = setTimeout(fire, minutes * (options.minuteMs ?? 60_000)).unref();
  state.timer = { minutes, restores, clock, fire };
}

/** Puts the session's candidate into effect under a timer that only this name can confirm or abort. */
export function commitWithTimer(session: Session, name: string, minutes: number): void {
  const { state } = session;
  startTimer(session, minutes);
  state.timer &&= { ...state.timer, name };
  state.running = session.candidate ?? state.running;
  session.candidate = undefined;
}

export function stopTimer(state: DeviceState): void {
  clearTimeout(state.timer?.clock);
  state.timer = undefined;
}

export function revert(state: DeviceState): void {
  state.running = state.timer?.restores ?? state.running;
  stopTimer(state);
}
