import { createHmac } from 'node:crypto';
import { checkPrivateKey } from '../../../core/access/credentials';
import { joinFields, toOpenSsh } from '../../../core/access/openssh-keys';
import { descriptionIn } from '../../../engine/gate/custom-skills';
import { readFileContent } from '../../../engine/knowledge/file-formats';
import { parseConfig } from '../../../engine/providers/config';
import { Remarks } from '../../../features/import/inventory';
import { readInventory } from '../../../features/import/read';
import type { Parsers } from './support';

const CONFIG = `DebugTags = ai.*:6, ai.provider:8
[AI]
DefaultProvider = main ; the first
[AI/Provider/main]
Type = openai
URL = "http://127.0.0.1:8000/v1/chat/completions?api-version=1"
Token = \${KEY:-none}
Model = small # for now
Slots = default, fast
Temperature = 0.7
Timeout = 60
Fallback = local
*AI/Provider/local
Type = ollama
VerifySSL = no
ContextSize = 32768
`;

const CSV = `Network devices (2030)
Name,IP Address,Platform,Site,Tags,Jump host,Password
core1,127.0.0.1/24,Cisco IOS-XE,"Berlin, Mitte",core;wan,ops@gate:2222,"a ""b"""
gate,[::1]:22,Ubuntu 22.04,Berlin,,,
`;

const ANSIBLE_INI = `gate.invalid:2222
[leaves] # switches
leaf[01:03] ansible_host=127.0.0.1 ansible_user='net ops' ansible_network_os=arista.eos.eos
[leaves:vars]
ansible_password = "a b" ; why
ansible_ssh_common_args = -o ProxyCommand="ssh -W %h:%p -p 22 gate.invalid" -oKexAlgorithms=+a-cbc
[all:children]
leaves
`;

const ANSIBLE_YAML = `all:
  vars: &shared {ansible_user: ops, ansible_port: 22}
  children:
    leaves:
      hosts:
        leaf[a:c]:
          <<: *shared
          ansible_host: "127.0.0.1"
          ansible_password: !vault |
            $ANSIBLE_VAULT;1.1
`;

const SSH_CONFIG = `Host core1 core-? !old
  HostName %h.invalid
  ProxyJump ops@gate:22,[::1]:2
Match host a*
  Port = 2
Host *
  User "net ops"
  ProxyCommand ssh -W %h:%p gate
  Ciphers +aes128-cbc
`;

const GUIDE = '---\ndescription: "Restart the proxy"\ntitle: Proxy\n---\n\n# Proxy ##\n\nText\n';

const KEY = {
  publicFields: [Buffer.from('ssh-ed25519'), Buffer.alloc(32, 1)],
  privateFields: [Buffer.alloc(32, 2)],
};
const BLOBS = [joinFields(KEY.publicFields), joinFields(KEY.privateFields)];
const KEY_MAC = createHmac('sha256', '').update(joinFields(['ssh-ed25519', 'none', 'ops', ...BLOBS]));
const PUTTY_KEY = `PuTTY-User-Key-File-3: ssh-ed25519
Encryption: none
Comment: ops
Public-Lines: 1
${BLOBS[0]!.toString('base64')}
Private-Lines: 1
${BLOBS[1]!.toString('base64')}
Private-MAC: ${KEY_MAC.digest('hex')}`;

function inventory(format: Parameters<typeof readInventory>[1], ...samples: string[]) {
  return { read: (text: string) => readInventory(text, format, new Remarks()), samples };
}

export const files: Parsers = {
  config: { read: (text) => parseConfig(text, {}), samples: [CONFIG] },
  'inventory, CSV': inventory('csv', CSV, 'sep=;\nHostname;Port\na.invalid;22\n'),
  'inventory, Ansible INI': inventory('ansible-ini', ANSIBLE_INI),
  'inventory, Ansible YAML': inventory(
    'ansible-yaml',
    ANSIBLE_YAML,
    '{"all":{"hosts":{"a":{"ansible_port":22}}}}',
  ),
  'inventory, OpenSSH': inventory('ssh-config', SSH_CONFIG),
  'inventory, unknown format': inventory(undefined, CSV, ANSIBLE_INI, SSH_CONFIG, 'a.invalid # x\nb c=d\n'),
  'private key': { read: (text) => checkPrivateKey(text, undefined), samples: [PUTTY_KEY, toOpenSsh(KEY)] },
  'skill guide': { read: descriptionIn, samples: [GUIDE, '# Restart the proxy\n'] },
  'document, Markdown': {
    read: (text) => readFileContent(text, 'a.md'),
    samples: [GUIDE, '# Title #\n', 'Title\n===\n'],
  },
};
