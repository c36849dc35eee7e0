import { pathOf } from '../../api/http';
import '@xterm/xterm/css/xterm.css';
import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import type { ClientMessage, ServerMessage } from '../../../../features/terminals/protocol';
import { type Highlight, highlight } from './highlights';
import { openWithoutInlineStyles } from './styling';

const FRAME_BYTES = 64 * 1024;
const OPTIONS = {
  // The same number as the server keeps, so that row numbers agree.
  scrollback: 5000,
  allowProposedApi: true,
  fontFamily: 'ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace',
  fontSize: 13,
  minimumContrastRatio: 4.5,
  theme: { background: '#10141c', foreground: '#dfe4ef', selectionBackground: '#3b49bd' },
};

const within = (least: number, value: number, most: number): number => Math.min(Math.max(value, least), most);

export interface Status {
  /** The terminal's id on the server. It is set after the login. */
  id?: number;
  closeReason?: string;
  closesAt?: string;
  assistantTypes?: boolean;
  hasSelection?: boolean;
  highlights: Highlight[];
}

interface Owner {
  changed(): void;
  /** Called when the assistant asks to show this terminal. */
  focus(): void;
}

/** One terminal and its socket. It outlives the page that shows it. */
export class Session {
  status: Status = { highlights: [] };
  private readonly terminal = new Terminal(OPTIONS);
  private readonly fitter = new FitAddon();
  private readonly element = Object.assign(document.createElement('div'), { className: 'terminal-screen' });
  private readonly awaitingQuotes: ((text: string) => void)[] = [];
  private socket: WebSocket | undefined;
  private removeStyles: (() => void) | undefined;

  constructor(
    readonly node: { id: number; name: string },
    private readonly owner: Owner,
  ) {
    const { terminal } = this;
    terminal.loadAddon(this.fitter);
    terminal.onData((keys) => this.press(new TextEncoder().encode(keys)));
    terminal.onBinary((keys) => this.press(Uint8Array.from(keys, (key) => key.charCodeAt(0))));
    terminal.onResize((size) => this.send({ type: 'resize', ...size }));
    terminal.onSelectionChange(() => this.update({ hasSelection: terminal.hasSelection() }));
    terminal.attachCustomKeyEventHandler((event) => !this.leavesToBrowser(event));
  }

  get isOpen(): boolean {
    return this.status.id !== undefined && this.status.closeReason === undefined;
  }

  /** It connects when it is first shown, since only then is its size known. */
  showIn(parent: HTMLElement): void {
    parent.replaceChildren(this.element);
    this.removeStyles ??= openWithoutInlineStyles(this.terminal, this.element);
    this.fit();
    this.socket ??= this.connect();
    this.send({ type: 'focus' });
  }

  takeKeyboard(): void {
    this.terminal.focus();
  }

  fit(): void {
    const { cols, rows } = this.fitter.proposeDimensions() ?? {};
    if (cols && rows) this.terminal.resize(within(20, cols, 500), within(5, rows, 200));
  }

  /** The selected lines, redacted by the server, which knows what came before them. */
  quoteSelection(): Promise<string> {
    const { start, end } = this.terminal.getSelectionPosition() ?? {};
    if (!start || !end) return Promise.resolve('');
    const { baseY, cursorY } = this.terminal.buffer.active;
    const last = end.x === 0 && end.y > start.y ? end.y - 1 : end.y;
    this.send({ type: 'quote', first: start.y - baseY - cursorY, last: last - baseY - cursorY });
    return new Promise((resolve) => this.awaitingQuotes.push(resolve));
  }

  scrollTo({ markers: [latest] }: Highlight): void {
    if (latest && !latest.isDisposed) this.terminal.scrollToLine(Math.max(0, latest.line - 3));
  }

  clearHighlights(): void {
    for (const marker of this.status.highlights.flatMap(({ markers }) => markers)) marker.dispose();
    this.update({ highlights: [] });
  }

  dispose(): void {
    this.socket?.close();
    this.terminal.dispose();
    this.removeStyles?.();
  }

  /** Ctrl-C copies while text is selected, and Shift-Tab moves on, or the keyboard could never leave. */
  private leavesToBrowser({ key, ctrlKey, shiftKey }: KeyboardEvent): boolean {
    const copies = key === 'c' && ctrlKey && this.terminal.hasSelection();
    // The next Ctrl-C must interrupt.
    if (copies) setTimeout(() => this.terminal.clearSelection());
    return copies || (key === 'Tab' && shiftKey);
  }

  private connect(): WebSocket {
    const { cols, rows } = this.terminal;
    const path = pathOf('open-terminal', { node: this.node.id, cols, rows });
    const socket = new WebSocket(location.origin.replace('http', 'ws') + path);
    socket.binaryType = 'arraybuffer';
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>): void => {
      if (typeof data === 'string') this.receive(JSON.parse(data));
      else
        this.terminal.write(new Uint8Array(data), () => this.send({ type: 'drawn', bytes: data.byteLength }));
    };
    socket.onclose = (): void => {
      const fallback = this.isOpen
        ? 'The connection to Nocturne was lost'
        : 'No WebSocket could be opened. A proxy in front of Nocturne must pass them on';
      this.update({ closeReason: this.status.closeReason ?? fallback, assistantTypes: false });
    };
    return socket;
  }

  private receive(message: ServerMessage): void {
    const { terminal } = this;
    switch (message.type) {
      case 'opened':
        this.update({ id: message.id });
        // The window may have changed during the login.
        this.send({ type: 'resize', cols: terminal.cols, rows: terminal.rows });
        break;
      case 'closed':
        this.update({ closeReason: message.reason });
        break;
      case 'idle':
        this.update({ closesAt: new Date(Date.now() + message.closesInSeconds * 1000).toISOString() });
        break;
      case 'typing':
        this.update({ assistantTypes: message.typing });
        break;
      case 'marks':
        // Wait until the earlier output has been written.
        terminal.write('', () => {
          this.clearHighlights();
          this.update({ highlights: highlight(terminal, message.marks) });
        });
        break;
      case 'quote':
        this.awaitingQuotes.shift()?.(message.text);
        break;
      case 'focus':
        this.owner.focus();
    }
  }

  private press(keys: Uint8Array<ArrayBuffer>): void {
    if (!this.isOpen) return;
    if (this.status.closesAt) this.update({ closesAt: undefined });
    for (let start = 0; start < keys.length; start += FRAME_BYTES) {
      this.socket?.send(keys.subarray(start, start + FRAME_BYTES));
    }
  }

  private send(message: ClientMessage): void {
    if (this.isOpen && this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  private update(changes: Partial<Status>): void {
    this.status = { ...this.status, ...changes };
    this.owner.changed();
  }
}
