import type { ProgramCall } from '../../../../devices/policy/shell/call';
import { optionValues } from '../../../../devices/policy/shell/options';
import { checkOpeningAll } from '../../../../devices/policy/shell/paths';
import type { Program, Programs } from '../../../../devices/policy/shell/program';
import { type Verdict, write } from '../../../../devices/policy/verdict';

const GIT: Program = {
  values: '-C -n --git-dir --work-tree',
  flags: '--no-pager -P --text',
  writes:
    '--output --ext-diff --textconv --open-files-in-pager --exec-path --config-env --no-index --help --contents',
  check(call, { options, operands }) {
    if (options.some(({ name, position }) => name === '-O' || (name === '-c' && position === 0))) {
      return write('With `-c` or `-O`, `git` can run other programs.');
    }
    const paths = operands.map((arg) => ({ ...arg, text: arg.text.replace(/^[^:]*:/, '') }));
    return checkOpeningAll(paths, call.directories);
  },
};
const GIT_LISTING = {
  ...GIT,
  strict: true,
  flags: '--no-pager -a -r -v -l --all --remotes --verbose --list --show-current --merged --no-merged',
  values: '-C --sort --contains --points-at --format',
};
/** In an archive's name, a colon means another host. */
function checkLocalArchive({ args }: ProgramCall): Verdict | undefined {
  return args.some(({ text }) => text.includes(':')) ? write('`tar` may reach another host.') : undefined;
}

export const files: Programs = {
  'ls dir vdir stat readlink realpath pwd namei getfacl lsattr getcap getfattr mountpoint filefrag': {
    inert: true,
  },
  'locate plocate mlocate which whereis type zipinfo': { inert: true },
  du: { inert: true, writes: '--files0-from', heavy: 'on-system-paths' },
  tree: { opensNoFiles: true, values: '-L -I -P', writes: '-o -R --fromfile' },
  file: { opensNoFiles: true, writes: '-C -f -m --compile --files-from --magic-file' },
  'readelf nm size': {},
  ldd: { operands: /^\/(usr\/)?(local\/)?(s?bin|lib\w*)\/(?!.*\.\.)/ },
  'gzip gunzip bzip2 bunzip2 xz unxz zstd': {
    needs: '-c -l -t --stdout --list --test',
    needsAnywhere: true,
    flags: '-d -v -q -k --decompress',
    strict: true,
  },
  tar: [
    {
      needs: '-t --list',
      flags: '-v -z -j -J -a --verbose --gzip --xz --bzip2 --zstd --wildcards',
      values: '-f --file',
      strict: true,
      opensNoFiles: true,
      check: checkLocalArchive,
    },
    {
      verbs: 'tf|tvf|tzf|tjf|tJf|tzvf|tvzf|tjvf|tvjf|tJvf|tvJf|ztf|ztvf|tfz|tvfz',
      strict: true,
      check: checkLocalArchive,
    },
  ],
  unzip: { needs: '-l -t -v -Z', flags: '-q', strict: true, opensNoFiles: true },
  git: [
    {
      ...GIT,
      verbs: `status|log|diff|show|blame|shortlog|describe|grep|whatchanged|ls-files|ls-tree|cat-file|version,
        rev-parse|rev-list|show-ref|for-each-ref|merge-base|name-rev|count-objects|check-ignore|diff-tree,
        stash list|show, worktree list, submodule status, remote $, remote get-url, remote show origin|upstream $, reflog $, reflog show,
        config get|list`,
    },
    { ...GIT_LISTING, verbs: 'branch|tag $' },
    { ...GIT_LISTING, verbs: 'branch|tag', needs: '-l --list', needsAnywhere: true },
    {
      verbs: 'config',
      needs: '-l --list --get --get-all --get-regexp',
      needsAnywhere: true,
      flags: '--global --system --local --show-origin --no-pager',
      values: '-C',
      strict: true,
      check: (_, { options }) =>
        options.some(({ position }) => position > 1) ? write('`git config` may set a value.') : undefined,
    },
    { verbs: 'config *.* $', flags: '--global --system --local', values: '-C', strict: true },
  ],
  'man info whatis apropos': { flags: '-k -f -w -a', strict: true, operands: /^[\w.:@+-]+$/ },
  openssl: [
    {
      wholeWords: true,
      verbs: 'x509|crl|verify|version|ciphers|list|sha256|sha1|md5',
      flags: `-noout -text -dates -enddate -startdate -subject -issuer -serial -fingerprint -sha1 -sha256 -hash
        -modulus -purpose -pubkey -ocsp_uri -email -a -v -V -s -verbose -show_chain -lastupdate -nextupdate`,
      values: '-in -inform -ext -checkend -checkhost -nameopt -CAfile -CApath -untrusted',
      strict: true,
      check: (call, parsed) => checkOpeningAll(optionValues(parsed, '-in'), call.directories),
    },
    {
      wholeWords: true,
      verbs: 'req',
      needs: '-in',
      needsAnywhere: true,
      flags: '-noout -text -verify -subject',
      values: '-in',
      strict: true,
    },
    {
      wholeWords: true,
      verbs: 's_client',
      flags:
        '-showcerts -brief -quiet -status -tls1 -tls1_1 -tls1_2 -tls1_3 -verify_return_error -4 -6 -crlf',
      values: '-connect -servername -starttls -CAfile -CApath -alpn -cipher -verify -verify_hostname',
      strict: true,
      remote: true,
    },
  ],
  'ssh-keygen': { needs: '-l -L -F', flags: '-v', values: '-f -E -F', strict: true },
  'ssh-add': { needs: '-l -L', strict: true },
  gpg: { needs: '-k --list-keys --fingerprint', strict: true },
  ncdu: { flags: '-x -r', strict: true, opensNoFiles: true, heavy: 'on-system-paths' },
};
