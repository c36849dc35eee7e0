import { type Box, viewBoxOf } from './layout';

const PAINT = [
  'fill',
  'stroke',
  'stroke-width',
  'stroke-dasharray',
  'paint-order',
  'opacity',
  'font-family',
  'font-size',
  'font-style',
  'text-anchor',
];

export function download(name: string, type: string, text: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** The whole drawing as a file that needs no style sheet. */
export function asSvgFile(drawing: SVGSVGElement, box: Box): string {
  const copy = drawing.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll('*');
  drawing.querySelectorAll('*').forEach((original, index) => {
    const style = getComputedStyle(original);
    for (const name of PAINT) copies[index]?.setAttribute(name, style.getPropertyValue(name));
  });
  const background = document.createElementNS(copy.namespaceURI, 'rect');
  const attributes = { ...box, fill: getComputedStyle(drawing).backgroundColor };
  for (const [name, value] of Object.entries(attributes)) background.setAttribute(name, String(value));
  copy.prepend(background);
  copy.setAttribute('viewBox', viewBoxOf(box));
  return new XMLSerializer().serializeToString(copy);
}
