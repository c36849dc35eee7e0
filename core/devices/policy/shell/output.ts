import { foundFiles } from '../../../platforms/linux/policy/find';
import { type Arg, type Input, isLiteral, TOKEN, texts } from './call';

/**
 * Commands that print nothing but plain names or numbers, so that `cat /proc/$(pidof sshd)/limits` can be
 * classified.
 */
const PRINTS_TOKENS = [
  /^(pidof|nproc|whoami|arch)( [\w.:-]+)*$/,
  /^pgrep( -[fnoxuUP]+| [^-\s]\S*)+$/,
  /^(uname -[rmns]|hostname( -[fs])?|id -[ugn]+|seq( \d+){1,3})$/,
  /^date( -u| -I\w*| (-d |--date[= ])[\w :-]+)*( \+%[a-mo-su-zA-Z](%[a-mo-su-zA-Z]|[-:_T]| %[a-mo-su-zA-Z])*)?$/,
  /^(docker|podman) (ps|images)( -[aql]+)* -[al]*q[al]*( (-f|--filter) [\w=.:/-]+)*$/,
  /^systemctl show( [\w@.][\w@.-]*| --value)* (-p |--property=)MainPID( [\w@.][\w@.-]*| --value)*$/,
];
const KEEPS_TOKENS = /^((head|tail)( -(n ?)?\d+)?|sort( -[nru]+)?|uniq)$/;
const COUNTS = /^wc -[lcw]$/;

function spell(command: Arg[]): string {
  return command.every(isLiteral) ? texts(command).join(' ') : '';
}

export function printsTokens(pipeline: Arg[][]): boolean {
  const source = spell(pipeline.findLast((command) => !KEEPS_TOKENS.test(spell(command))) ?? []);
  return source.length < 200 && [COUNTS, ...PRINTS_TOKENS].some((pattern) => pattern.test(source));
}

/** What is known of a command's output, given its input. */
export function knownOutputOf(command: Arg[], input: Input | undefined, directories: string[]): Input {
  const [name = '', ...rest] = texts(command);
  if (name === 'find') return { items: foundFiles(command.slice(1), directories) };
  if (KEEPS_TOKENS.test(spell(command))) return { items: input?.items };
  if (printsTokens([command])) return { items: [TOKEN] };
  if (!command.every(isLiteral) || !['echo', 'printf', 'true'].includes(name)) return {};
  return { text: rest.filter((word) => !/^-[neE]+$/.test(word)).join(' ') };
}
