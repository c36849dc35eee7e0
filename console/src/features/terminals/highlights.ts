import type { IMarker, Terminal } from '@xterm/xterm';
import type { Mark } from '../../../../features/terminals/protocol';

const COLOURS = { info: '#27306b', warning: '#574410', error: '#6b1f27' };
const MAX_LINES_PER_MARK = 50;

export interface Highlight extends Mark {
  /** The rows that it covers, the latest first. */
  markers: IMarker[];
}

/** Colours the latest lines that hold each mark's text. Disposing of the markers undoes it. */
export function highlight(terminal: Terminal, marks: Mark[]): Highlight[] {
  const { active } = terminal.buffer;
  const lines: { text: string; rows: number[] }[] = [];
  for (let row = 0; row < active.length; row++) {
    const shown = active.getLine(row);
    const line = (shown?.isWrapped && lines.pop()) || { text: '', rows: [] };
    line.text += shown?.translateToString(true) ?? '';
    line.rows.push(row);
    lines.push(line);
  }

  return marks.map((mark) => {
    const matching = lines.filter(({ text }) => text.includes(mark.text)).slice(-MAX_LINES_PER_MARK);
    const rows = matching.flatMap((line) => line.rows).reverse();
    const markers = rows.flatMap((row) => terminal.registerMarker(row - active.baseY - active.cursorY) ?? []);
    for (const marker of markers) {
      const backgroundColor = COLOURS[mark.severity];
      terminal.registerDecoration({ marker, width: terminal.cols, backgroundColor, layer: 'bottom' });
    }
    return { ...mark, markers };
  });
}
