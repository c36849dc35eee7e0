import { literal, type ProgramCall } from '../../../devices/policy/shell/call';

/** Code in another language is a write, but a plain `system("reboot")` in it is worth blocking. */
export function runEmbeddedCommands(call: ProgramCall): void {
  for (const { text } of call.args) {
    for (const match of text.matchAll(/\b(?:system|popen|exec|execSync)[( ]\s?(["'])([^"']+)\1/g)) {
      call.runScript(literal(match[2] ?? ''));
    }
  }
}
