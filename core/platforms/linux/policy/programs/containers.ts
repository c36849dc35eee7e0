import type { Program, Programs } from '../../../../devices/policy/shell/program';
import { write } from '../../../../devices/policy/verdict';

const COMPOSE_VERBS = 'ps|logs|config|ls|top|images|port|version|events|stats';

export const DOCKER: Program = {
  values: '-f -p --file --project-name --project-directory --profile --format --filter --namespace',
  writes: '-H --host --config -o --output --runtime --conmon',
  verbs: `$, ps|images|logs|inspect|stats|top|port|diff|history|info|version|events, system df|info|events,
    container|image|network|volume|node|service|stack|context|plugin|pod|config ls|list|ps|inspect|logs|top|stats,
    container port|diff, image history, stack services, secret ls, compose ${COMPOSE_VERBS}`,
};

export const KUBECTL: Program = {
  values: '-n -o -l -c --namespace --context --output --selector --container --request-timeout --kubeconfig',
  flags: '-A --all-namespaces',
  writes:
    '-s --server --raw --output-directory --log-file --log-dir --profile --profile-output --cache-dir --filename -k --kustomize',
  verbs: `get|describe|logs|top|events|explain|version|api-resources|api-versions, cluster-info $, auth can-i|whoami,
    rollout status|history, config view|current-context|get-contexts|get-clusters`,
  check(_, { operands, options }) {
    // A kubeconfig can name a program to run for credentials.
    const config = options.find(({ name }) => name === '--kubeconfig')?.value?.text;
    if (config && !/^\/etc\/(kubernetes|rancher)\/(?!.*\.\.)/.test(config)) {
      return write('A kubeconfig from an unusual place can make `kubectl` run another program.');
    }
    const getsSecrets =
      operands[0]?.text === 'get' && operands.some(({ text }) => /(^|,)secrets?([,/.]|$)/i.test(text));
    const showsValues = options.some(({ name }) => /^(-o|--output|--template)$/.test(name));
    if (options.some(({ name }) => name === '--flatten') || (getsSecrets && showsValues)) {
      return write('It shows Kubernetes secrets, which may hold private keys.');
    }
    return undefined;
  },
};

export const containers: Programs = {
  'docker podman nerdctl': DOCKER,
  'docker-compose podman-compose': { ...DOCKER, verbs: COMPOSE_VERBS },
  'kubectl oc': KUBECTL,
  crictl: { verbs: 'ps|pods|images|logs|inspect|inspectp|inspecti|stats|statsp|info|version|imagefsinfo' },
  ctr: {
    values: '-n --namespace',
    verbs: 'version, c|containers|i|images|t|tasks|ns|namespaces|plugins ls|list|info',
  },
  helm: {
    values: '-n --namespace --kube-context',
    writes: '--kubeconfig --kube-apiserver',
    verbs: 'list|ls|status|history|version|env, get values|notes|metadata, repo list, search repo',
  },
  kubeadm: { verbs: 'version, certs check-expiration', writes: '--kubeconfig --log-file' },
  virsh: {
    flags: '-r --readonly --all',
    verbs: `list|version|nodeinfo|dominfo|domstate|domstats|domblklist|domblkinfo|domiflist|domifaddr|dommemstat|dumpxml,
      vcpuinfo|capabilities|net-list|net-info|net-dumpxml|net-dhcp-leases|pool-list|pool-info|vol-list|snapshot-list`,
    writes: '-c --connect -l --log',
    operands: /^[\w.:/-]+$/,
  },
  'lxc incus': { verbs: 'list|ls|info, config|network|storage|profile|image show|list' },
  'qm pct': { verbs: 'list|status|config|pending|listsnapshot' },
  'pvecm pvesm': { verbs: 'status|nodes|list' },
  pveversion: {},
};
