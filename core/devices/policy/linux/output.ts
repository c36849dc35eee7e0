import type { Arg } from './call';
import { isLiteral, texts } from './call';

/** Commands that print nothing but plain names or numbers, so that `cat /proc/$(pidof sshd)/limits` can be judged. */
const PRINTS_TOKENS = [
  /^(pidof|nproc|whoami|arch)( [\w.:-]+)*$/,
  /^pgrep( -[fnoxuUP]+| [^-\s]\S*)+$/,
  /^(uname -[rmns]|hostname( -[fs])?|id -[ugn]+|seq( \d+){1,3})$/,
  /^date( -u| -I\w*| (-d |--date[= ])[\w :-]+)*( \+%[A-Za-z](%[A-Za-z]|[-:_T]| %[A-Za-z])*)?$/,
  /^(docker|podman) (ps|images)( -[aql]+)* -[al]*q[al]*( (-f|--filter) [\w=.:/-]+)*$/,
  /^systemctl show( [\w@.][\w@.-]*| --value)* (-p |--property=)MainPID( [\w@.][\w@.-]*| --value)*$/,
];
const KEEPS_TOKENS = /^((head|tail)( -n)? ?-?\d*|sort( -[nru]+)?|uniq)$/;
const COUNTS = /^wc -[lcw]$/;

function spell(command: Arg[]): string {
  return command.every(isLiteral) ? texts(command).join(' ') : '';
}

export function printsTokens(pipeline: Arg[][]): boolean {
  const source = pipeline.map(spell).findLast((line) => !KEEPS_TOKENS.test(line)) ?? '';
  return source.length < 200 && [COUNTS, ...PRINTS_TOKENS].some((pattern) => pattern.test(source));
}

/** What a command prints, where the command line spells it out. */
export function printedText(command: Arg[]): string | undefined {
  const [name, ...rest] = texts(command);
  if (!command.every(isLiteral) || !['echo', 'printf', 'true'].includes(name ?? '')) return undefined;
  return rest.filter((word) => !/^-[neE]+$/.test(word)).join(' ');
}
