import type { ChangeCommands, Cli } from '../../types/cli';
import { anyOf, LETTER } from '../patterns';

const HOST = `[${LETTER}](?:[${LETTER} .,:/@+&*'=[\\]-]{0,62}[${LETTER}.:/@+*\\]-])?`;
/** Brackets hold a mode if they start in lower case, unless they name a VRF, a supervisor or a state of the device. */
const MODE = /\((?!vrf:|(?:s\d|maint-mode|standby|boot|recovery-mode)\))[a-z][^()]*\)(?:\([^()]+\))*#$/;

/** Messages that start with %, although the command was carried out. */
const NOTICES = anyOf(
  /^%[\w-]+-\d-\w+:/,
  /^%+ *(?:warning|note\b|notice|info|please wait|applying|generating|portfast|cpu\(s\))/,
  /^%+ *(?!.*\b(?:not|cannot|can't|invalid|error|failed|must)\b).*\btakes? effect\b/,
  /^% *(?:network|subnet) not in table/,
  /^% *Interface \S+ .*removed due to /,
  /^% *IP.* addresses from all interfaces in VRF \S+ have been removed/,
  /^% *Deleted all L3 config/,
  /^% *(?:access|voice) vlan does not exist\. Creating/,
  /^% *Not all config may be removed/,
  /^% *Default route without gateway/,
  /^% *Login disabled on line \d+, until/,
  /^% *OSPF(?:v3)?: Reference bandwidth is changed/,
  /^% *(?:the key modulus|the name for|you already have|they will be replaced|keys to be removed)/,
  /^% *All (?:\w+ )*(?:keys|certs) .*will (?:also )?be removed/,
  /^% *(?:start certificate enrollment|the subject name in|certificate request sent|be sure to ask the CA)/,
  /^% *(?:router )?certificate successfully imported/,
);

/** How a change is made without a rollback timer. */
export const CISCO_CHANGES: ChangeCommands = {
  enter: ['configure terminal'],
  leave: ['end'],
  reserved: /^(?:do\S* )?(?:end|wr(?:i|it|ite)?|copy?|conf(?:i|ig|igu|igur|igure)?|commit|rollback)(?: |$)/i,
  saving: { save: ['write memory'], showSaved: 'show startup-config' },
};

/** The command line of IOS, which NX-OS, EOS and FRR are modelled on. */
export const ciscoCli: Cli = {
  // NX-OS shows a VRF as `%name`.
  prompt: new RegExp(`^(?<host>${HOST})(?:%[\\w.-]+)?(?:\\([^()]+\\)){0,4}(?<level>[>#])$`, 'u'),
  display: /^(?:do )?(?:sh|sho|show|more|dir)\b/i,
  setup: ['terminal length 0', 'terminal width 511'],
  sessionSetting: /^(?:do )?(?:ter\w*|cd|cli vrf|routing-c\w*)\b/i,
  pager: /^ *<?-+ ?More ?-+>?$/,
  // A message with % that is not a known notice counts as an error, because going on after a refusal does harm.
  error: anyOf(/^%/, /^(?:Command authorization failed|Command rejected|Bad mask|Error:)/),
  notice: NOTICES,
  oneKeyQuestion: /\[confirm\]$/,
  logOut: 'exit',
  enable: 'with-password',
  submode: { prompt: MODE, leave: 'end' },
  changing: CISCO_CHANGES,
};
