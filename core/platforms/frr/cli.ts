import { CISCO_CHANGES, ciscoCli } from '../shared/cisco/cli';
import { anyOf } from '../shared/patterns';
import type { Cli } from '../types/cli';

const READ_SAVED = 'cat /etc/frr/frr.conf';

export const cli: Cli = {
  ...ciscoCli,
  setup: ['terminal length 0'],
  pager: /^ *(?:--More--(?:\(\d+%\))?|lines \d+-\d+)$/,
  // vtysh runs the system's ping, and has no way to give it a count.
  endless: /^(?:do )?pi(?:ng?)? /i,
  error: anyOf(
    /^%/,
    /^(?:\S+ is not running|Failure to communicate|Error type:|Exiting: failed to connect)/,
    /^(?:ping|traceroute6?): /,
  ),
  notice: anyOf(
    /^%* *(?:warning|note\b|info|successfully|network not in table|Configuration applied|No changes found)/,
    /\b(?:(?:to|will) take effect|is deprecated|nothing to do here|taken into account at restart)\b/,
    /\b(?:is adjusted to|set to the maximum|Reference bandwidth is changed|echo mode works only when)\b/,
    /^The route-map '.*' does not exist/,
  ),
  printsWhileConfiguring: /^(?:do|list|find|wr\w*|copy?)\b/i,
  // With exec, leaving vtysh ends the session, so that no later line can reach the shell.
  startFromShell: 'exec vtysh',
  changing: {
    ...CISCO_CHANGES,
    // With one frr.conf for all daemons, `show startup-config` prints nothing.
    saving: 'by-hand',
    fromShell: {
      saving: {
        save: ['write memory'],
        // `sudo -l` runs nothing, so it raises no alarm. `end` tells an empty file from no answer.
        showSaved: `linux: { ${READ_SAVED} || { sudo -l ${READ_SAVED} >/dev/null && sudo ${READ_SAVED}; }; } 2>/dev/null && echo && echo end`,
        implied:
          /^(?:frr version .*|(?:host|domain)name .*|frr defaults traditional|service integrated-vtysh-config|(?:no )?ip(?:v6)? forwarding|line vty|exit\S*)$/,
        mayFailSilently: true,
      },
      cli: {
        program: 'vtysh',
        runLines: 'VTYSH_HISTFILE=/dev/null vtysh',
        showRunning: "vtysh -c 'show running-config'",
      },
    },
  },
};
