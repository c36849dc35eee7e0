import type { KeyboardEvent, PointerEvent, ReactNode } from 'react';
import { useAssistant } from './state';

const NARROWEST = 360;
/** The width that is reserved for the navigation and the page. assistant.css uses the same value. */
const LEFT_FOR_THE_PAGE = 620;
const STEP = 24;

/** The panel's left edge, moved by dragging or with the arrow keys, Home and End. */
export function Resizer(): ReactNode {
  const { width: wanted, place } = useAssistant();
  const widest = Math.max(NARROWEST, innerWidth - LEFT_FOR_THE_PAGE);
  const width = Math.min(wanted, widest);
  const resize = (to: number): void =>
    place({ width: Math.round(Math.min(widest, Math.max(NARROWEST, to))) });

  function onKeyDown(event: KeyboardEvent): void {
    const to = { ArrowLeft: width + STEP, ArrowRight: width - STEP, Home: NARROWEST, End: widest }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    resize(to);
  }
  function onPointerDown(event: PointerEvent): void {
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
  }
  function onPointerMove({ currentTarget, pointerId, clientX }: PointerEvent): void {
    if (currentTarget.hasPointerCapture(pointerId)) resize(innerWidth - clientX);
  }
  return (
    <hr
      className="assistant-resizer"
      tabIndex={0}
      aria-label="Width of the assistant"
      aria-orientation="vertical"
      aria-valuemin={NARROWEST}
      aria-valuemax={widest}
      aria-valuenow={width}
      {...{ onKeyDown, onPointerDown, onPointerMove }}
    />
  );
}
