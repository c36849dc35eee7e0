import type { Programs } from '../../../../devices/policy/shell/program';
import { write } from '../../../../devices/policy/verdict';

const APT_OVERRIDES = '-o -c --option --config-file';

export const packages: Programs = {
  apt: {
    verbs: 'list|show|search|policy|depends|rdepends|showsrc|changelog',
    flags: '-q -a --installed --upgradable',
    writes: APT_OVERRIDES,
  },
  'apt-cache': {
    verbs: 'show*|search|policy|depends|rdepends|madison|pkgnames|stats',
    writes: `${APT_OVERRIDES} -p -s`,
  },
  'apt-get': {
    needs: '-s --simulate --dry-run --just-print',
    needsAnywhere: true,
    flags: '-y -q -V -u -f --no-install-recommends --only-upgrade --purge',
    strict: true,
    verbs: 'install|upgrade|dist-upgrade|full-upgrade|remove|purge|autoremove|check',
  },
  'apt-mark': { verbs: 'show*', strict: true },
  'apt-config': { verbs: 'dump', strict: true },
  dpkg: {
    needs: `-l -L -s -S -p -V -C -c -I --list --listfiles --status --search --verify --audit --contents --info
      --get-selections --print-architecture --print-foreign-architectures --compare-versions`,
    flags: '--no-pager',
    strict: true,
    opensNoFiles: true,
  },
  'dpkg-query': { inert: true },
  debsums: { flags: '-c -s -a -e', strict: true, heavy: 'always' },
  'update-alternatives alternatives': { needs: '--list --display --query --get-selections', strict: true },
  rpm: {
    needs: '-q -V --query --verify',
    flags: `-a -i -l -f -c -d -p -R -v --all --info --list --file --last --changelog --scripts --requires --provides
      --whatprovides --whatrequires --configfiles`,
    values: '--qf --queryformat',
    strict: true,
    opensNoFiles: true,
    check: ({ args }) =>
      args.some(({ text }) => /%\(|%\{(lua|expand)|:\/\/|\.spec$/.test(text)) ||
      !/^(-[qV]|--query$|--verify)/.test(args[0]?.text ?? '')
        ? write('`rpm` may install a package or run a macro.')
        : undefined,
  },
  'yum dnf dnf5 microdnf': {
    flags: '-q -C -v -y --quiet --cacheonly --security --showduplicates',
    writes: '-c --config --setopt --installroot --repofrompath',
    verbs: `list|ls|info|if|search|se|provides|whatprovides|repolist|repoinfo|repoquery|deplist|check-update|check|updateinfo,
      needs-restarting|check-upgrade|grouplist|groupinfo|advisory|changelog, history $, history list|info, module|group|versionlock list|info`,
  },
  zypper: {
    verbs: 'se|search|if|info|lr|repos|lu|list-updates|lp|list-patches|pa|packages|patches|ps|ll|locks',
    writes: '-e --export -c --config',
  },
  apk: { verbs: 'info|list|search|policy|version|stats', writes: '-U --update-cache' },
  pacman: [
    { needs: '-Q --query', flags: '-i -l -o -s -e -d -t -m -q -u -k', strict: true, opensNoFiles: true },
    { needs: '-s -i', flags: '-S -q', strict: true },
  ],
  snap: { verbs: 'list|info|find|version|services|changes|tasks|connections|logs|get' },
  flatpak: { verbs: 'list|info|remotes|history' },
  'pip pip3': {
    verbs: 'list|show|freeze|check',
    writes: '--log --log-file --local-log --python --cache-dir',
  },
  npm: { verbs: 'ls|list|outdated|root|prefix', flags: '-g --global --json --depth', strict: true },
  gem: { verbs: 'list|info' },
  'python python3': [
    { needs: '--version -V', strict: true, maxOperands: 0 },
    { needs: '-m', verbs: 'json.tool $', strict: true },
  ],
  'node perl ruby': { needs: '--version -v', strict: true, maxOperands: 0 },
  php: { needs: '--version -v -m -i --ini', strict: true, maxOperands: 0 },
  go: { verbs: 'version $', strict: true },
  java: { needs: '-version', wholeWords: true, strict: true, maxOperands: 0 },
  ssh: { needs: '-V', strict: true, maxOperands: 0 },
  aptitude: { verbs: 'search|show|why|why-not|versions', strict: true },
  'apt-key': { verbs: 'list|finger', strict: true },
  'apt-file': { verbs: 'search|find|list|show', strict: true },
  'dpkg-deb': { needs: '-I -c -f --info --contents --field', strict: true },
  'pro ua subscription-manager': { verbs: 'status|security-status|identity|version $', strict: true },
  'rpm-ostree': { verbs: 'status', strict: true },
};
