import { type CommandClass, classify } from '../../core/devices/policy';
import type { Platform } from '../../core/platforms';

/** One test for each line. `§` stands for a dollar sign, `´` for a backtick and `⏎` for a line break. */
export function expectClass(platform: Platform | null, expected: CommandClass, lines: string) {
  const commands = lines
    .trim()
    .split('\n')
    .map((line) => line.trim().replaceAll('§', '$').replaceAll('´', '`').replaceAll('⏎', '\n'));
  test.each(commands)(`${platform} ${expected}: %j`, (command) => {
    expect(classify(platform, command)).toMatchObject({ class: expected });
  });
}
