import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSshd } from '../../lab/sshd';
import { useEstate } from '../ssh/estate';

const estate = useEstate();

/** The shell is started for a terminal only. An exec request runs as it always does. */
test.each([
  ['fish', 'fish'],
  ['tcsh', 'tcsh -f'],
  ['two lines and a clock', "PS1='\\u in \\w at \\t\\n$ ' bash --norc"],
  ['a prompt like no other', "PS1='ready (^_^) ' bash --norc"],
  ['a prompt that always changes', "PS1='\\# λ ' bash --norc"],
  ['a prompt like a router', "PS1='web1> ' bash --norc"],
])('Linux is detected behind %s', async (_, shell) => {
  const sshd = await startSshd({ config: ['ForceCommand sh ~/login'] });
  try {
    const script = `[ -n "$SSH_ORIGINAL_COMMAND" ] && exec sh -c "$SSH_ORIGINAL_COMMAND"\n${shell}\n`;
    writeFileSync(join(sshd.folder, 'login'), script);
    const { port, username, privateKey } = sshd;
    const node = await estate.addNode({ port, username, privateKey }, { platform: null });
    expect(await estate.check(node)).toMatchObject({ login: true, platform: 'linux' });
  } finally {
    await sshd.stop();
  }
});
