import { type RefObject, useCallback, useEffect, useState } from 'react';
import type { Box, Point } from './layout';

const WIDTHS = { least: 150, most: 50_000 };

interface Viewport {
  box: Box;
  /** Where a pointer is, in the drawing's own units. */
  pointAt(event: { clientX: number; clientY: number }): Point;
  pan(by: Point): void;
  zoom(factor: number, around?: Point): void;
  show(box: Box): void;
}

export function useViewport(svg: RefObject<SVGSVGElement | null>, initial: Box): Viewport {
  const [box, show] = useState(initial);

  const pointAt = useCallback<Viewport['pointAt']>(
    ({ clientX, clientY }) =>
      new DOMPoint(clientX, clientY).matrixTransform(svg.current?.getScreenCTM()?.inverse()),
    [svg],
  );
  const zoom = useCallback<Viewport['zoom']>((factor, around) => {
    show(({ x, y, width, height }) => {
      const scale = Math.min(Math.max(width / factor, WIDTHS.least), WIDTHS.most) / width;
      const fixed = around ?? { x: x + width / 2, y: y + height / 2 };
      return {
        x: fixed.x - (fixed.x - x) * scale,
        y: fixed.y - (fixed.y - y) * scale,
        width: width * scale,
        height: height * scale,
      };
    });
  }, []);

  // React's own wheel listener is passive, and could not keep the page from scrolling.
  useEffect(() => {
    const element = svg.current;
    const onWheel = (event: WheelEvent): void => {
      event.preventDefault();
      zoom(2 ** (-event.deltaY / 400), pointAt(event));
    };
    element?.addEventListener('wheel', onWheel, { passive: false });
    return () => element?.removeEventListener('wheel', onWheel);
  }, [svg, zoom, pointAt]);

  return { box, pointAt, zoom, show, pan: (by) => show({ ...box, x: box.x + by.x, y: box.y + by.y }) };
}
