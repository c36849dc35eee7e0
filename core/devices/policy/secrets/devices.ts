import { type Dialect, matchCommand } from '../network/dialect';
import { literal } from '../shell/call';
import { type ContentSecrecy, stripped } from './content';
import { contentOfFile } from './files';
import { FILTERS, searched } from './filters';

const SHOWS_CONFIGURATION = `sh[ow] ru[nning-config]|star[tup-config]|conf[iguration]|snmp, wr[ite] t[erminal],
  di[splay] cu[rrent-configuration]|sa[ved-configuration]`;
const SHOWS_FILE = 'mor[e]|cat, file sh[ow], sh[ow] file';

function contentOfCommand(typed: string[]): ContentSecrecy {
  if (matchCommand(SHOWS_CONFIGURATION, typed) !== undefined) return 'config';
  const file = typed[matchCommand(SHOWS_FILE, typed) ?? typed.length];
  return file ? contentOfFile(literal(file.replace(/^[\w-]+:/, '')), ['/']) : 'log';
}

/** What a device prints for a command and the output filters that follow it. */
export function contentOfStatement(dialect: Dialect, typed: string[], filters: string[]): ContentSecrecy {
  return filters.reduce((content, filter) => {
    const words = (filter.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) =>
      word.replace(/^["']|["']$/g, ''),
    );
    const [name = '', ...args] = words;
    const tool = FILTERS.get(name);
    if (tool) return tool(args.map(literal), () => content);
    if (matchCommand('tr[im]', words) !== undefined) return stripped(content);
    if (matchCommand('c[ount]', words) !== undefined) return undefined;
    const isSearch = matchCommand(dialect.searches, words) !== undefined;
    return isSearch && content !== 'named' ? searched(content, args.join(' ')) : content;
  }, contentOfCommand(typed));
}
