import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { z } from 'zod';
import { cacheFolder } from '../../embedded/programs';
import { type Cause, cause, causeKind } from '../../engine/loop/causes';
import type { ExamNetwork } from '../../lab/exam/network';
import { nodeList, questionFor } from '../../lab/exam/question';
import type { Candidate } from '../../lab/exam/run';
import { atEnd, scratchFolder } from '../support/clean-up';

const run = promisify(execFile);
const VERSION = '0.45.0';

const HOW_TO_ANSWER =
  'End your answer with one line of JSON: {"causes": [{"node": "the name of the node to fix", "component": "the ' +
  'interface, neighbour, prefix, rule, service or file that is at fault", "kind": "…"}]}. List each root cause, but ' +
  `not its effects, and nothing if nothing is wrong. The kind is one of: ${causeKind.options.join(', ')}.`;

/** Installs HolmesGPT in the cache folder, and returns its Python. */
export async function installHolmes(): Promise<string> {
  const bin = join(cacheFolder(), `holmesgpt-${VERSION}`, 'bin');
  if (!existsSync(join(bin, 'holmes'))) {
    await run('python3', ['-m', 'venv', join(bin, '..')]);
    await run(join(bin, 'pip'), ['install', '--quiet', `holmesgpt==${VERSION}`]);
  }
  return join(bin, 'python');
}

/** Writes a toolset with one tool, which is OpenSSH with the nodes' logins. Any other host is refused. */
function writeToolset(folder: string, network: ExamNetwork): string {
  const [key, config, toolset] = [
    join(folder, 'key'),
    join(folder, 'ssh_config'),
    join(folder, 'toolset.yaml'),
  ];
  const hosts = network.devices.map((device) => {
    const { port, username, privateKey } = network.node(device).ssh;
    writeFileSync(key, privateKey, { mode: 0o600 });
    return `Host ${device.name}\nPort ${port}\nUser ${username}\nProxyCommand none`;
  });
  const others = `Host *\nHostName 127.0.0.1\nProxyCommand false\nIdentityFile ${key}\nBatchMode yes
StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\nLogLevel ERROR`;
  writeFileSync(config, [...hosts, others].join('\n'));
  const tool = {
    name: 'run_ssh_command',
    description: "Run a shell command on one node over SSH, as root. On a router, use vtysh -c '…' for FRR.",
    command: `timeout 60 ssh -n -F ${config} -- {{ node }} {{ command }}`,
  };
  writeFileSync(
    toolset,
    JSON.stringify({ toolsets: { ssh: { description: 'SSH', enabled: true, tools: [tool] } } }),
  );
  return toolset;
}

export function causesIn(answer: string): Cause[] | null {
  const start = [...answer.matchAll(/\{\s*"causes"/g)].at(-1)?.index;
  try {
    const json: unknown = JSON.parse(answer.slice(start, answer.lastIndexOf('}') + 1));
    return z.object({ causes: z.array(cause) }).parse(json).causes;
  } catch {
    return null;
  }
}

/** HolmesGPT, with the same question and the same logins as `--plain`. The relay counts its calls and tokens. */
export function holmes(python: string, modelUrl: string): Candidate {
  return {
    usesModel: true,
    async begin(network) {
      const folder = scratchFolder();
      return {
        learn: async () => {},
        async diagnose(alerts) {
          const answer = join(folder, 'answer');
          const question = `${questionFor(alerts)} ${HOW_TO_ANSWER}\n\n${nodeList(network.devices)}`;
          const env = {
            PATH: process.env.PATH,
            HOME: folder,
            LITELLM_LOCAL_MODEL_COST_MAP: 'True',
            LLM_REQUEST_TIMEOUT: '86400',
            OVERRIDE_MAX_CONTENT_SIZE: '200000',
            OVERRIDE_MAX_OUTPUT_TOKEN: '8192',
          };
          const script = join(__dirname, 'ask_holmes.py');
          const asking = run(
            python,
            [script, `${modelUrl}/v1`, writeToolset(folder, network), answer, question],
            { env },
          );
          atEnd(() => asking.child.kill());
          await asking;
          const transcript = readFileSync(answer, 'utf8');
          const causes = causesIn(transcript);
          const failure = causes ? undefined : 'no-finding';
          return { causes, failure, transcript, modelCalls: 0, inputTokens: 0, outputTokens: 0 };
        },
        end: async () => {},
      };
    },
    close: async () => {},
  };
}
