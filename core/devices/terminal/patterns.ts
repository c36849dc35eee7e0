/** What looks the same on every platform. */

import { anyOf } from '../../platforms/shared/patterns';

export const CTRL_C = '\x03';

/** A log message that a device prints unasked: Cisco and Arista, Huawei, EXOS, RouterOS, FRR, Unix. */
export const LOG_LINE =
  /%[A-Z][\w-]{0,40}-\d-\w+:|%%\d\d\w+\/\d\/\w+|<(?:Info|Noti|Warn|Erro|Crit):[\w.]+>|\becho: \w+,|\[\w{5}-\w{5}\]\[EC \d+\]|^(?:Message from syslogd|Broadcast message)/i;

export const SHELL_PROMPT = anyOf(
  /^(?:\(\S+\) )?(?:\[\S+@[^\]]+\] ?[$#]|[\w.-]+@[\w.-]+[: ].*[$#%]|(?:[\w.-]+:)?[~/]\S* ?[$#%])$/,
  /^(?:(?:ba|z|k)?sh-[\d.]+#|[\w.@-]*[$%]|#)$/,
  // SUSE, fish and tcsh; then Oh My Zsh, Starship and Kali.
  /^(?:[\w.-]+@)?[\w.-]+[: ][~/]\S*>$/,
  /^(?:➜ +\S.*|❯|└─[$#])$/,
);

export const USERNAME_QUESTION = /^(?!last )(?:[\w.-]+ )?(?:login|user ?name) ?:$/i;
export const PASSWORD_QUESTION = /^(?:enter )?password ?:$/i;

export const QUESTION =
  /(?:\[confirm\]|[[(]y(?:es|\(yes\))? ?[/,|] ?n[^\])]{0,12}(?:\)[^\]]{0,16})?[\])][ ?:]*(?:[[(]\w+[\])])?|\[[^\]]*\] ?\?|\w \[[^\]]*\]:|password ?:)[ ?:]*$/i;

/** How an unfinished line ends when it may be a question in words that are not known. */
export const POSSIBLE_QUESTION = /[?:\]]$/;

/** The device reads free text from here on, and shows no prompt. */
export const TEXT_ENTRY = /^(?:Enter TEXT message|\[Type \^D at a new line)/;

/** A command that gives the device a new name, which its prompt will show. */
export const RENAME = /\b(?:host-?name|sysname|switchname|identity.set name)[ =]"?([^\s"]+)/i;

/** Makes a display command write a file or run a second command, either of which may ask something. */
export const MORE_THAN_DISPLAY = /\| *(?:red|tee|app|sav)| > *\w|;|\bfile=/i;

/** How long a device must be silent before a match is accepted, if more output could still disprove it. */
export const QUIET_MS = { instant: 1, brief: 100, likely: 400, doubtful: 3000 } as const;
